"""With no gold standard, how accurate is each rater, and what is the consensus?"""
