"""The visual network, its examples and its teacher."""
