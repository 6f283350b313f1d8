"""Renders plain data as one HTML file that works offline. `gather` collects the data."""

from openevolve_lite.report.render.pages import comparison_page, live_script, run_page

__all__ = ["comparison_page", "live_script", "run_page"]
