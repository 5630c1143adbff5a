"""How many subjects does a study need?"""
