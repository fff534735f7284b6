"""Write a short sample video to try skimreel on."""

import argparse
from importlib.resources import files
from pathlib import Path

from skimreel.cli.terminal import say
from skimreel.outputs import write_whole


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default="sample.mp4", metavar="FILE", help="default: sample.mp4"
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    parser.set_defaults(run=_run)


def _run(out: Path, force: bool) -> None:
    content = files("skimreel").joinpath("sample.mp4").read_bytes()
    if not (out.is_file() and out.stat().st_size == len(content) and out.read_bytes() == content):
        write_whole(out, content, force=force)
    say(f"Wrote {out}")
