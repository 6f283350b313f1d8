"""What `match` and `tournament` do."""
