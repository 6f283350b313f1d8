"""What `experiment` and `compare` do: make runs in series, and set any runs side by side."""
