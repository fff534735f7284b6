"""Find a video's highlights, and write a reel, events, key frames or a report."""

import argparse
from pathlib import Path
from typing import Any, get_args

import skimreel
from skimreel.cli.terminal import progress_bar, say
from skimreel.records import Analysis
from skimreel.settings import Group, Outputs, Settings
from skimreel.times import clock

_MOST_EVENTS_SHOWN = 10
_EXAMPLES = """examples:
  summarize film.mp4 --out highlights.mp4
  summarize film.mp4 --length 90s --events film.json --report film.html
  summarize film.mp4 --from film.json --length 30s --out teaser.mp4"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s VIDEO [options]"
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.allow_abbrev = False
    parser.set_defaults(run=_run)
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a local video file")
    groups = {name: parser.add_argument_group(name) for name in get_args(Group)}
    for table in (Outputs, Settings):
        for name, option in table.options().items():
            default = table.model_fields[name].default
            text = option.help + (
                "; repeatable" if default == () else f" (default: {default})" if default else ""
            )
            kind: dict[str, Any] = {"action": "store_true"}
            if option.placeholder:
                kind = {
                    "action": "append" if default == () else "store",
                    "metavar": option.placeholder,
                }
            flag = f"--{name.replace('_', '-')}"
            groups[option.group].add_argument(
                flag, default=None, help=text.replace("%", "%%"), **kind
            )
    groups["selection"].add_argument(
        "--from", dest="from_", metavar="FILE.json", help="reuse a saved analysis and its summary"
    )
    groups["analysis"].add_argument("--config", metavar="FILE.toml", help="a file of settings")


def _run(video: Path, **options: Any) -> None:
    with progress_bar() as progress:
        analysis = skimreel.summarize(video, progress=progress, **options)
    _show_events(analysis)
    seconds, pieces = sum(span.seconds for span in analysis.summary), len(analysis.summary)
    share = f"{clock(seconds)} of {clock(analysis.source.duration)}"
    say(f"Summary: {share}, in {pieces} piece{'s' * (pieces != 1)}")
    for path in Outputs.among(options).or_default(video).paths():
        say(f"Wrote {path}")


def _show_events(analysis: Analysis) -> None:
    if not analysis.events:
        say("No events: this video is uneventful, so the summary is a sample of it.")
        return
    best = sorted(analysis.events, key=lambda event: -event.score)[:_MOST_EVENTS_SHOWN]
    say(f"{'start':>9} {'end':>9}  score  {'raised by':<23}  labels")
    for event in sorted(best, key=lambda event: event.start):
        layers = ", ".join(layer for layer in event.layers if layer != "sensory")
        times = f"{clock(event.start, decimals=1):>9} {clock(event.end, decimals=1):>9}"
        say(f"{times}  {event.score:5.2f}  {layers or 'sensory':<23}  {event.title}".rstrip())
    if len(best) < len(analysis.events):
        say(f"These are the best {len(best)} of {len(analysis.events)} events.")
