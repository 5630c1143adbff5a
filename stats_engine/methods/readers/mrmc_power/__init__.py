"""How many readers and cases does a reader study need?"""
