"""What `serve` runs: a hosted contest, or a run's live report.

`contest/` holds a contest's data and plays its games. `web/` is its site. Only `web/`, `live` and
`serving` need the `server` extra.
"""
