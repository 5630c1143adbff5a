"""Do two-sided markers, or groups, differ in their generalized AUC?"""
