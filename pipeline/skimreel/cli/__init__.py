"""The command line: parsing, progress and messages, and no logic."""
