"""The side of the sandbox that starts children and holds them to their limits."""
