"""From pictures and sound to curves, shots and scenes. Arrays in, arrays out."""
