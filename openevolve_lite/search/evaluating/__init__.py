"""The two ways to call the user's evaluator file. See docs/reference/evaluators.md.

In the worker: trusted, for a file that confines its candidates itself.
In a fresh sandbox: confined (the host's side) and guest, with grants, denials, libraries, locks.
For both: module, which loads the file, and hooks, which lists what it may offer.
"""
