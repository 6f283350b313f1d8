"""The code that runs inside the sandbox, next to an untrusted Python strategy.

The host trusts nothing here, and nothing here knows an opponent or a coming move. `core` has the
two ways to serve: one match in a process of its own, or many in lockstep for a program that
`containment` proves to keep its matches apart.
"""
