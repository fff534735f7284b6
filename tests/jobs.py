"""Short ways to put skimreel to work."""

import subprocess
import sys

import pytest

import skimreel
from skimreel.records import Span
from tests.footage import EVENT
from tests.playback import play

PROGRAM = [sys.executable, "-m", "skimreel"]
COMMAND = [*PROGRAM, "summarize"]


def run(*arguments, **options):
    return command("summarize", *arguments, **options)


def command(*arguments, **options):
    return subprocess.run(
        [*PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=200, **options
    )


def edited(analysis, spans):
    return analysis.model_copy(update={"summary": [Span(start=a, end=b) for a, b in spans]})


def reel_of(video, spans, *, analysis=None, name="reel.mp4", **options):
    """Render exactly these spans, and play the result."""
    path = video.with_name(name)
    skimreel.summarize(
        video,
        from_=edited(analysis or skimreel.analyze(video), spans),
        out=path,
        force=True,
        **options,
    )
    return play(path)


def assert_finds_the_event(analysis, event=EVENT):
    top = max(analysis.events, key=lambda each: each.score)
    assert (top.start, top.end) == pytest.approx(event, abs=0.6)
