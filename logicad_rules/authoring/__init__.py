"""Making rule files for a running line: drafts, the boxes drawn on them, their photos, and saving them."""
