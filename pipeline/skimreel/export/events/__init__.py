"""One file for each ending of `--events`, with `render(analysis, video)`, which gives bytes."""
