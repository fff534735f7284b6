"""Find a video's highlights, and write a reel, events, key frames or a report."""

import argparse
from pathlib import Path
from typing import Any

import skimreel
from skimreel.cli.arguments import add_options, describe
from skimreel.cli.terminal import progress_bar, say, show_table
from skimreel.records import Analysis
from skimreel.settings import Outputs, Settings
from skimreel.times import clock

_MOST_EVENTS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    describe(
        parser,
        _run,
        "VIDEO [options]",
        "summarize film.mp4 --out highlights.mp4",
        "summarize film.mp4 --length 90s --events film.json --report film.html",
        "summarize film.mp4 --from film.json --length 30s --aspect 9:16 --out teaser.mp4",
    )
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a local video file")
    add_options(parser, Outputs, Settings)["selection"].add_argument(
        "--from", dest="from_", metavar="FILE.json", help="reuse a saved analysis and its summary"
    )


def _run(video: Path, **options: Any) -> None:
    with progress_bar() as progress:
        analysis = skimreel.summarize(video, progress=progress, **options)
    _show_events(analysis)
    seconds, pieces = sum(span.seconds for span in analysis.summary), len(analysis.summary)
    share = f"{clock(seconds)} of {clock(analysis.source.duration)}"
    say(f"Summary: {share}, in {pieces} piece{'s' * (pieces != 1)}")
    for path in Outputs.split(options)[0].or_default(video).paths():
        say(f"Wrote {path}")


def _show_events(analysis: Analysis) -> None:
    if not analysis.events:
        say("No events: this video is uneventful, so the summary is a sample of it.")
        return
    best = sorted(analysis.events, key=lambda event: -event.score)[:_MOST_EVENTS_SHOWN]
    rows = []
    for event in sorted(best, key=lambda event: event.start):
        layers = ", ".join(layer for layer in event.layers if layer != "sensory") or "sensory"
        times = clock(event.start, decimals=1), clock(event.end, decimals=1)
        rows.append([*times, f"{event.score:.2f}", layers, event.title])
    show_table(["start", "end", "score", "raised by", "labels"], rows)
    if len(best) < len(analysis.events):
        say(f"These are the best {len(best)} of {len(analysis.events)} events.")
