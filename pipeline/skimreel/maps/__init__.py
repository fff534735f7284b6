"""Where to look in a picture."""
