"""How likely is a treated patient to do better than a control?"""
