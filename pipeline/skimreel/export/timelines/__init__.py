"""One file for each ending of `--timeline`, with `render(edit)`, which gives bytes."""
