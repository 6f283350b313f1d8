"""A hosted contest without its site: the store, the organiser's jobs, trials and play."""
