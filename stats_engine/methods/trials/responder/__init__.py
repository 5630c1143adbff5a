"""What change in a score matters to patients, and how many in each arm reach it?"""
