"""axelrod's strategies as kernels, which make the same moves from the same random draws.

`catalogue` lists the strategies and keeps their tables. `families` gathers the other modules, each
of which has some kernels, and `RECIPES` for the library's classes that they play.
"""
