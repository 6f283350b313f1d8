"""Any player against any other: series of games, round robins, stored results and ratings.

A *game* here is one match, as the flag `--games` calls it. A *series* is all of a pair's games.
"""
