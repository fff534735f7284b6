"""Events as WebVTT chapters of the source video."""

import html
from pathlib import Path

from skimreel.export.text import describe
from skimreel.media.subtitles import OWN_CHAPTERS_HEADER
from skimreel.records import Analysis
from skimreel.times import clock


def render(analysis: Analysis, video: Path) -> bytes:
    cues = [f"{OWN_CHAPTERS_HEADER}\n"]
    for number, event in enumerate(analysis.events, 1):
        start, end = (clock(t, decimals=3, always_hours=True) for t in (event.start, event.end))
        cues.append(f"{number}\n{start} --> {end}\n{html.escape(describe(event), quote=False)}\n")
    return "\n".join(cues).encode()
