"""The operating systems' means of confinement."""
