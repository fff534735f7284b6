"""One reel from the matches in many videos."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

from skimreel.analysis import check_is_of
from skimreel.archive.match import Match
from skimreel.archive.options import SearchOptions
from skimreel.errors import SkimreelError, SkimreelWarning
from skimreel.media.probe import probe
from skimreel.media.reel.pieces import Piece
from skimreel.media.reel.rendering import Rendering
from skimreel.media.reel.write import REEL_FORMATS, write_reel
from skimreel.media.video import Video
from skimreel.outputs import check_ending, check_targets, staged
from skimreel.progress import Progress
from skimreel.records import Analysis, path_of
from skimreel.times import first_frame_from

_LONGEST_DEFAULT_SECONDS = 300
_SHORTEST_REMAINDER_SECONDS = 1
_FRAME_RATES = (Fraction(24000, 1001), 60)  # outside these, a reel gets the usual one
_USUAL_FRAME_RATE = Fraction(30)


def write_montage(
    out: Path,
    archive: Path,
    sources: list[str],
    matches: list[Match],
    settings: SearchOptions,
    progress: Progress,
) -> None:
    """In the size and at the rate that most of its footage has."""
    check_targets(
        [check_ending(out, REEL_FORMATS)], list(map(path_of, sources)), force=settings.force
    )
    if not matches:
        raise SkimreelError(f"{archive}: nothing in it matches, so there is no reel")
    video_of = cache(lambda name: _source(archive / f"{name}.json"))
    total = sum(match.end - match.start for match in matches)
    seconds = settings.length.seconds_of(total) if settings.length else _LONGEST_DEFAULT_SECONDS
    at_hand = ((video, match) for match in matches if (video := video_of(match.video)))
    chosen = list(_within(seconds, at_hand))
    if not chosen:
        raise SkimreelError(f"{archive}: none of the matching videos can be read")
    check_targets([out], [video.path for video, _ in chosen], force=settings.force)

    sizes, rates = Counter[tuple[int, int]](), Counter[Fraction]()
    for video, match in chosen:
        sizes[video.displayed_size] += round(1000 * (match.end - match.start))
        rates[video.frame_rate] += round(1000 * (match.end - match.start))
    rate = max(rates, key=rates.__getitem__)
    rate = rate if _FRAME_RATES[0] <= rate <= _FRAME_RATES[1] else _USUAL_FRAME_RATE
    step, pieces = 1 / rate, list[Piece]()
    for video, match in chosen:
        start = first_frame_from(match.start, step) * step
        end = max(first_frame_from(match.end, step) * step, start + step)
        reel_start = pieces[-1].reel_end if pieces else Fraction(0)
        pieces.append(Piece(video, start, end, reel_start, step, match.end, video.name))
    size = max(sizes, key=sizes.__getitem__)
    rendering = Rendering(size, settings.height, settings.quality, frame_rate=rate)
    with staged(out, force=settings.force) as draft:
        write_reel(draft, pieces, [], rendering, progress)


def _within(
    seconds: float, matches: Iterable[tuple[Video, Match]]
) -> Iterator[tuple[Video, Match]]:
    for video, match in matches:
        yield video, match._replace(end=min(match.end, match.start + seconds))
        if (seconds := seconds - (match.end - match.start)) < _SHORTEST_REMAINDER_SECONDS:
            return


def _source(path: Path) -> Video | None:
    try:
        analysis = Analysis.load(path)
        filing = analysis.filing
        source = path_of(filing.source) if filing else path.with_name(analysis.source.name)
        check_is_of(analysis, path, source)
        video = probe(source, audio_track=analysis.source.audio_track)
        return replace(video, is_seekable=analysis.source.is_seekable)
    except SkimreelError as error:
        warnings.warn(f"{error}; it is left out of the reel", SkimreelWarning, stacklevel=2)
        return None
