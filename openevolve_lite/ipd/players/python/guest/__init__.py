"""The code that runs inside the sandbox, next to an untrusted Python strategy.

The host trusts nothing here, and nothing here knows an opponent or a coming move. `core` has the
two ways to serve: one match in a process of its own, or many in lockstep. In lockstep,
`containment` keeps the matches apart, and `instances` lets those that have gone alike share work.
"""
