"""The published networks, and training them on labelled corpora."""
