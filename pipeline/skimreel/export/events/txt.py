"""Events as chapters for a YouTube description."""

from pathlib import Path

from skimreel.export.text import describe
from skimreel.records import Analysis
from skimreel.times import clock

# YouTube shows chapters only if they start at 0:00, and are this many and this long.
_YOUTUBE_FEWEST = 3
_YOUTUBE_SHORTEST_SECONDS = 10


def render(analysis: Analysis, video: Path) -> bytes:
    """The best events that lie far enough apart, with plain parts added if they are too few."""
    end = int(analysis.source.duration)
    chapters = {0: "Start"}

    def add(start: int, title: str) -> None:
        if all(abs(start - other) >= _YOUTUBE_SHORTEST_SECONDS for other in (*chapters, end)):
            chapters[start] = title

    for event in sorted(analysis.events, key=lambda event: -event.score):
        # A description may not hold angle brackets.
        add(int(event.start), describe(event).replace("<", "\u2039").replace(">", "\u203a"))
    for start in (*(int(scene.start) for scene in analysis.scenes), end // 3, 2 * end // 3):
        if len(chapters) < _YOUTUBE_FEWEST:
            add(start, "Continued")
    return "".join(
        f"{clock(start)} {title}\n" for start, title in sorted(chapters.items())
    ).encode()
