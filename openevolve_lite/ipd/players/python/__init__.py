"""A Python strategy file as a player. The host runs here, and the guest in the sandbox."""
