"""Map where to look in pictures or in a video."""

import argparse
from pathlib import Path
from typing import Any

import skimreel
from skimreel.cli.arguments import add_options, describe
from skimreel.cli.terminal import progress_bar, say
from skimreel.maps.options import MapOptions


def configure(parser: argparse.ArgumentParser) -> None:
    describe(
        parser,
        _run,
        "FILE... --out DIR|FILE [options]",
        "skimreel map photo.jpg album --out maps",
        "skimreel map film.mp4 --out overlay.mp4",
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="FILE", help="pictures, or one video"
    )
    add_options(parser, MapOptions)


def _run(paths: list[Path], **options: Any) -> None:
    with progress_bar() as progress:
        written = skimreel.write_maps(paths, progress=progress, **options)
    say(
        f"Wrote {written[0]}"
        if len(written) == 1
        else f"Wrote {len(written)} maps in {options['out']}"
    )
