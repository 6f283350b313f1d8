"""A strategy's rank in a full round robin."""
