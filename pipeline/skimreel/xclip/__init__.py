"""X-CLIP (Ni et al., 2022), which places pictures and texts in one space."""
