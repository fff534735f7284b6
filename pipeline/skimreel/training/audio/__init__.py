"""The audio network, its examples and its teacher."""
