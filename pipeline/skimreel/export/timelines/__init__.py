"""The reel as an edit, for video editors."""
