"""Are ROC curves the same everywhere?"""
