"""A run at work: the loop, the jobs that it gives the workers, and the final scoring."""
