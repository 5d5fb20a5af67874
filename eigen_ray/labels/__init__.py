"""Label files, and finding their values on the page."""
