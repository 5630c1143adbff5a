"""How well does a panel do as one score, in patients it was not fitted to?"""
