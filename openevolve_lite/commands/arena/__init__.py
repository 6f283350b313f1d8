"""What `match`, `tournament`, `check` and the ratings commands do."""
