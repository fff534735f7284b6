"""The one pass over a video that feeds an analysis."""
