"""Where each span of the source lands in the reel, in exact fractions of a second."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from skimreel.media.video import Video
from skimreel.records import Analysis, Line
from skimreel.times import first_frame_from

# Whole for every common frame rate, 24000/1001 and its relatives included.
TIME_BASE = Fraction(1, 120_000)

_ROUNDING_SECONDS = 0.0015
_SHORTEST_LINE_SECONDS = 0.1


class Edge(NamedTuple):
    """Pictures to encode: the one on screen at `start`, and all that follow before `end`."""

    start: float
    end: float
    start_ticks: int  # in the reel
    end_ticks: int


@dataclass(frozen=True)
class Piece:
    video: Video
    start: Fraction
    end: Fraction
    reel_start: Fraction
    step: Fraction
    shot_end: float  # footage after the piece continues its last shot until then
    title: str

    @property
    def reel_end(self) -> Fraction:
        return self.reel_start + self.end - self.start

    @cached_property
    def whole(self) -> Edge:
        # A margin inside the cuts, so that a rounded timestamp falls on its right side.
        margin = min(self.step / 2, Fraction(1, 40))
        start_ticks, end_ticks = (round(t / TIME_BASE) for t in (self.reel_start, self.reel_end))
        return Edge(float(self.start + margin), float(self.end - margin), start_ticks, end_ticks)

    def reel_ticks(self, seconds: float) -> int:
        """When a picture of the source is shown in the reel."""
        elapsed = seconds - self.start if seconds > self.whole.start else 0
        on_grid = round(elapsed / self.step) * self.step
        exact = on_grid if abs(on_grid - elapsed) < _ROUNDING_SECONDS else Fraction(elapsed)
        return round((self.reel_start + exact) / TIME_BASE)


def lay_pieces(analysis: Analysis, video: Video) -> list[Piece]:
    """The summary's spans, each holding the frames whose times lie in it."""
    step = analysis.source.cut_step
    last_frame = max(round(analysis.source.duration / step) - 1, 0)
    pieces: list[Piece] = []
    for number, span in enumerate(analysis.summary, 1):
        start = min(first_frame_from(span.start, step), last_frame) * step
        end = max(min(first_frame_from(span.end, step), last_frame + 1) * step, start + step)
        shot_ends = (shot.end for shot in analysis.shots if shot.end > end - step / 2)
        event = max(analysis.events, key=span.overlap, default=None)
        title = event.title if event and event.overlap(span) else ""
        reel_start = pieces[-1].reel_end if pieces else Fraction(0)
        pieces.append(
            Piece(
                video,
                start,
                end,
                reel_start,
                step,
                next(shot_ends, 0),
                title or f"Highlight {number}",
            )
        )
    return pieces


def forward_runs(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Readers only go forward, so a piece that steps back, or to another video, starts a run."""
    run: list[Piece] = []
    for piece in pieces:
        if run and (piece.start < run[-1].end or piece.video != run[-1].video):
            yield run
            run = []
        run.append(piece)
    yield run


def retimed(lines: list[Line], pieces: list[Piece]) -> list[Line]:
    """The subtitles that the reel shows, on its clock."""
    shown = []
    for piece in pieces:
        first, last, offset = float(piece.start), float(piece.end), float(piece.reel_start)
        for line in lines:
            start, end = max(line.start, first) - first, min(line.end, last) - first
            if end - start > _SHORTEST_LINE_SECONDS:
                shown.append(Line(start=start + offset, end=end + offset, text=line.text))
    return shown
