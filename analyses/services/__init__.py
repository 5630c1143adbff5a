"""Every write that a user can ask for, with its rules and its role check."""
