"""Find events across an annotated archive, and cut them into a reel."""

import argparse
import json
import sys
from typing import Any

import skimreel
from skimreel.archive.options import SearchOptions
from skimreel.cli.arguments import add_options, describe
from skimreel.cli.terminal import progress_bar, say, show_table
from skimreel.times import clock

_MOST_ROWS = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    describe(
        parser,
        _run,
        "DIR [options]",
        "skimreel search archive --label applause --limit 20",
        'skimreel search archive --query "a dog jumps" --length 1:00 --out dogs.mp4',
    )
    parser.add_argument("archive", metavar="DIR", help="what annotate wrote")
    add_options(parser, SearchOptions)["outputs"].add_argument(
        "--json", dest="as_json", action="store_true", help="print JSON instead of a table"
    )


def _run(archive: str, as_json: bool, **options: Any) -> None:
    is_cut_short = not (as_json or options["limit"] or options["out"])
    if is_cut_short:
        options["limit"] = _MOST_ROWS
    with progress_bar() as progress:
        matches = skimreel.search(archive, progress=progress, **options)
    if as_json:
        say(json.dumps([match._asdict() for match in matches]))
    elif matches:
        show_table(
            ["score", "start", "end", "video", "labels"],
            (
                (
                    f"{score:.2f}",
                    clock(start, decimals=1),
                    clock(end, decimals=1),
                    video,
                    ", ".join(labels),
                )
                for video, start, end, score, labels in matches
            ),
        )
        if is_cut_short and len(matches) == _MOST_ROWS:
            say(f"These are the best {_MOST_ROWS}; --limit or --json gives more.")
    else:
        hint = "Try other words." if options["query"] else "Its index.html shows the usual labels."
        say(f"Nothing in {archive} matches. {hint}")
    if options["out"]:
        say(f"Wrote {options['out']}", sys.stderr if as_json else sys.stdout)
