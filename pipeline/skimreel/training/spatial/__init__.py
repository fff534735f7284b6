"""The networks that tell where to look: gaze, and salient objects."""
