"""A language model as the mutator: what it is told, and how its reply is applied."""
