"""Whom a candidate plays against."""
