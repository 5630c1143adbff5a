"""How well does a marker separate cases from controls?"""
