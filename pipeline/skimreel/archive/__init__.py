"""Many videos, on one machine or many, and finding events among them."""
