"""Plain functions of arrays. The reference comes first."""
