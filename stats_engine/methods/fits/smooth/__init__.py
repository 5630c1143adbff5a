"""What smooth ROC curve underlies these ratings or measurements?"""
