"""Analyse folders of videos, on this machine or a cluster."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import skimreel
from skimreel.archive.options import AnnotateOptions
from skimreel.cli.arguments import add_options, describe
from skimreel.cli.terminal import progress_bar, say
from skimreel.errors import SkimreelError
from skimreel.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    describe(
        parser,
        _run,
        "PATH... --out DIR [options]",
        "skimreel annotate videos --out archive --reports",
        "skimreel annotate /mnt/tapes --out /mnt/archive --fast --scheduler scheduler.json",
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="videos and folders")
    add_options(parser, AnnotateOptions, Settings, without=("range", "keep", "drop"))


def _run(paths: list[Path], **options: Any) -> None:
    start = time.monotonic()
    with progress_bar() as progress:
        tally = skimreel.annotate(paths, progress=progress, **options)
    for path in sorted(tally.kept):
        say(
            f"warning: {path}: its analysis is stale, but was edited; --force would replace it",
            sys.stderr,
        )
    for path, cause in sorted(tally.failed.items()):
        say(f"failed: {path}: {cause}", sys.stderr)
    hours, speed = tally.video_seconds / 3600, tally.video_seconds / (time.monotonic() - start)
    say(
        f"Annotated {len(tally.annotated)} ({hours:.2f} h of video, {speed:.0f}x real time);"
        f" up to date {len(tally.current)}; failed {len(tally.failed)}"
    )
    say(f"Wrote {Path(options['out'], 'index.html')}")
    if tally.failed:
        raise SkimreelError(
            f"{len(tally.failed)} failed; see {Path(options['out'], 'failures.csv')}"
        )
