"""Matches, ratings and tournaments between players from any source."""
