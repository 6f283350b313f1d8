"""The code that runs inside the sandbox, next to an untrusted Python strategy.

Nothing here is trusted by the referee, and nothing here knows an opponent or a coming move.
"""
