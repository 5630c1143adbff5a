"""Does one marker, or one group, do better than another?"""
