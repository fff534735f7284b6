"""One file for each corpus: how to read it, and its protocol, as `evaluate`."""
