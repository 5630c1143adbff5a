"""Who read what, and is anything amiss?"""
