"""Renders plain data as one HTML file that works offline. `gather` collects the data."""

from openevolve_lite.report.render.pages import arena_page, comparison_page, live_script, run_page

__all__ = ["arena_page", "comparison_page", "live_script", "run_page"]
