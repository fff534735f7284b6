"""Score default reels against story beats.

    python tools/check_story.py FOLDER/story.json

The file maps the name of each video in its folder to {"beats": {name: [start, end]},
"dull": [[start, end]]}, in seconds.
"""

import argparse
import json
from pathlib import Path

import skimreel
from skimreel.records import Analysis, Span

TOUCHED_SECONDS = 2


def seconds_within(analysis: Analysis, start: float, end: float) -> float:
    return sum(span.overlap(Span(start=start, end=end)) for span in analysis.summary)


def report(analysis: Analysis, story: dict) -> str:
    reel = sum(span.seconds for span in analysis.summary)
    beats = {name: seconds_within(analysis, *span) for name, span in story["beats"].items()}
    dull = sum(seconds_within(analysis, *span) for span in story["dull"])
    missed = [name for name, seconds in beats.items() if seconds < TOUCHED_SECONDS]
    return (
        f"{analysis.source.name}: {len(beats) - len(missed)} of {len(beats)} beats,"
        f" {sum(beats.values()) / reel:.1%} in beats, {dull / reel:.1%} dull,"
        f" {reel:.1f} s in {len(analysis.summary)} pieces; missed: {', '.join(missed) or 'none'}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=Path)
    parser.add_argument("--fast", action="store_true")
    arguments = parser.parse_args()
    path = arguments.stories
    for name, story in json.loads(path.read_text()).items():
        if isinstance(story, dict):
            print(report(skimreel.analyze(path.parent / name, fast=arguments.fast), story))


if __name__ == "__main__":
    main()
