"""A contest's site: server-rendered pages, and an API for scripts."""
