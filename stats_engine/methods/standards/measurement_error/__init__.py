"""What would the AUC be if the marker were measured without random error?"""
