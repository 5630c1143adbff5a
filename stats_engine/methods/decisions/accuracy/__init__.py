"""How good is a yes/no test, or a cutoff that was fixed beforehand?"""
