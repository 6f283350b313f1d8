"""The only code that touches axelrod's internals."""
