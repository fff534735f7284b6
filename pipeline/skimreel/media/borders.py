"""Finding the black bars of a video, and the plain frame around a picture."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from skimreel.arrays import Floats, Pixels

# What counts as black, in the order tried: as usual, in grey or noisy bars, and in a dark scene.
_BLACK_LEVELS = (22, 40, 6)
_NARROWEST, _WIDEST = 0.42, 2.95  # pictures, from a tall phone's to the widest film's
_LEAST_WITHIN_FOUR_BARS = 0.5  # of the area; less is something lit in a dark scene
_FRAME_TOLERANCE = 16  # levels
_LIT_IN_A_BAR = 0.02, 0.3  # the share of lit pixels: in a bare bar, and in one with subtitles
_LIT_BESIDE_A_BAR = 0.5
_WIDEST_BARS = 0.8
_WIDEST_FRAME = 0.12  # both sides; within a wider one lies an object on a plain ground
_MOST_SAMPLES = 200  # along a row or a column

_Level = TypeVar("_Level", bound=np.generic)


def lit_shares(frame: Pixels) -> tuple[Floats, Floats]:
    """Of each column, and of each row, for each level of black."""
    is_lit = _brightest(frame) > np.array(_BLACK_LEVELS, np.uint8)[:, None, None]
    return is_lit.mean(axis=1, dtype=np.float32), is_lit.mean(axis=2, dtype=np.float32)


def bars_in(lit: Iterable[Floats], aspect: float) -> Floats:
    """For each axis, how much of it the bars at its two ends take. `aspect` is as displayed."""
    bars = np.array(list(map(_bar_shares, lit)))
    across, down = 1 - bars.sum(axis=1)
    is_picture = _NARROWEST <= aspect * across / down <= _WIDEST
    is_large = not bars.all() or across * down >= _LEAST_WITHIN_FOUR_BARS
    return np.asarray(bars * (is_picture and is_large))


def bars_of(frames: Pixels, aspect: float) -> Floats:
    """Those that some frames have in common."""
    if frames[:, [0, -1], [0, -1]].min(axis=0).max() > max(_BLACK_LEVELS):
        return np.zeros((2, 2))
    return bars_in((np.mean(a, axis=0) for a in zip(*map(lit_shares, frames), strict=True)), aspect)


def between(bars: Floats, cells: int) -> slice:
    return slice(round(bars[0] * cells), cells - round(bars[1] * cells))


def within_bars(frames: NDArray[_Level], bars: Floats) -> NDArray[_Level]:
    return frames[:, between(bars[1], frames.shape[1]), between(bars[0], frames.shape[2])]


def inside_border(picture: Pixels) -> tuple[slice, slice]:
    """The rows and columns within black bars, or a narrow frame of any one colour."""
    lit = [_unlike_the_corner(picture), _unlike_the_corner(picture.swapaxes(0, 1))]
    found = [_bare_bars(shares) for shares in lit]
    margins = [sum(_margins(shares)) / len(shares) for shares in lit]
    are_bars = not all(margins) and picture[0, 0].max() <= max(_BLACK_LEVELS)
    is_frame = max(margins) <= _WIDEST_FRAME and (all(found) or not all(margins))
    if not (are_bars or is_frame):
        found = [None, None]
    rows, columns = (slice(w[0] + 1, -w[1] - 1) if w else slice(None) for w in found)
    return rows, columns


def _bar_shares(lit: Floats) -> tuple[float, float]:
    """Unlike a dark scene, bars have sharp edges."""
    for level, shares in zip(_BLACK_LEVELS, lit, strict=True):
        may_hold_text = level <= _BLACK_LEVELS[0]  # text on grey is a slide
        if widths := (may_hold_text and _equal_bars(shares)) or _bare_bars(shares):
            # The first lit cell may be partly bar.
            return (widths[0] + 1) / len(shares), (widths[1] + 1) / len(shares)
    return 0, 0


def _brightest(pixels: Pixels) -> Pixels:
    return np.asarray(np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2]))


def _unlike_the_corner(picture: Pixels) -> Floats:
    """The share of each row."""
    sampled, corner = picture[:, :: picture.shape[1] // _MOST_SAMPLES + 1], picture[0, 0]

    def shares(rows: Pixels) -> Floats:
        apart = _brightest(np.maximum(rows, corner) - np.minimum(rows, corner))
        return np.asarray((apart > _FRAME_TOLERANCE).mean(axis=1))

    has_margin = shares(sampled[[0, -1]]).max() <= _LIT_IN_A_BAR[0]
    return shares(sampled) if has_margin else np.ones(len(picture))


def _margins(lit: Floats) -> tuple[int, int]:
    first, last = (int((side > _LIT_IN_A_BAR[0]).argmax()) for side in (lit, lit[::-1]))
    return first, last


def _bare_bars(lit: Floats) -> tuple[int, int] | None:
    first, last = _margins(lit)
    if not min(first, last) or first + last > min(_WIDEST_BARS * len(lit), len(lit) - 4):
        return None
    return (first, last) if min(lit[first + 1], lit[-last - 2]) > _LIT_BESIDE_A_BAR else None


def _equal_bars(lit: Floats) -> tuple[int, int] | None:
    """These may hold subtitles or a logo. If one is bare, one sharp edge is proof enough."""
    sides, margins = np.stack([lit, lit[::-1]]), _margins(lit)
    widths = np.arange(1, int(_WIDEST_BARS * len(lit) / 2) + 1)
    is_dark = sides.cumsum(axis=1)[:, widths - 1].max(axis=0) < _LIT_IN_A_BAR[1] * widths
    is_lit_inside = sides[:, widths + 1] > _LIT_BESIDE_A_BAR
    is_edge = is_lit_inside & (sides[:, widths - 1] < _LIT_IN_A_BAR[1])
    is_sharp = is_edge.all(axis=0) | (is_lit_inside.any(axis=0) & (widths == max(margins)))
    width = int(widths[is_dark & is_sharp].max(initial=0))
    return (width, width) if width else None
