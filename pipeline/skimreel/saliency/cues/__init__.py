"""One file for each cue, which it defines as `CUE`."""
