"""The report: one page that works from disk."""
