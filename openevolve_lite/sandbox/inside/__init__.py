"""What runs in the warm process, and in each child from its fork to its exit."""
