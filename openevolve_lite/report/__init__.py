"""The HTML pages: `gather` collects what a page shows, and `render` draws it."""
