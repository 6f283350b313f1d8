from openevolve_lite.report.render.pages import comparison_page

__all__ = ["comparison_page"]
