"""What is the accuracy when only some subjects got the reference standard?"""
