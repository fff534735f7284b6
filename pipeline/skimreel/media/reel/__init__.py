"""Writing a reel."""
