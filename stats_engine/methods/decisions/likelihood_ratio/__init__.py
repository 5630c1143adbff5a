"""What does one particular result say?"""
