"""What several studies of one test say together."""
