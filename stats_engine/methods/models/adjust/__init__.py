"""How well does the marker separate cases from controls who share their covariates?"""
