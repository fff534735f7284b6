"""What the visual network and the plain measures make of each clip."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats, Pixels, unit_rows
from skimreel.graph import Graph
from skimreel.media.borders import bars_of, within_bars
from skimreel.media.skim.sampling import Clip
from skimreel.model import ClipFormat
from skimreel.saliency.motion import pixel_changes
from skimreel.saliency.series import Rows
from skimreel.scaling import resized_picture

_GAZE_SHARE = 0.5  # the rest of the attention is spread evenly, for what happens out of focus
_UNCHANGED_LEVELS = 3


@dataclass(frozen=True)
class Seen:
    """Each array has a row for each clip. Not every network gives all of them."""

    clip: ClipFormat
    change: Floats  # for each frame: the mean pixel change since the last, weighted by gaze
    sharpness: Floats  # for each frame
    embedding: Floats
    importance: Floats | None = None
    action: Floats | None = None  # for each pair of frames: the subjects' motion, not the camera's
    concepts: Floats | None = None
    features: Floats | None = None
    meaning: Floats | None = None  # X-CLIP's embedding


class Watcher:
    def __init__(
        self,
        graph: Graph,
        clip: ClipFormat,
        batch_size: int,
        *,
        aspect: float,
        keeps_features: bool,
        embed: Callable[[Pixels], Floats] | None,
    ) -> None:
        self._graph, self._clip, self._batch_size, self._embed = graph, clip, batch_size, embed
        self._aspect = aspect
        self._unwanted = {"gaze"} if keeps_features else {"gaze", "features"}
        self._rows: dict[str, Rows] = {}
        self._repeats: list[int] = []  # a still picture is looked at once, however long it stays
        self._last_frame: Pixels | None = None
        self._still: Pixels | None = None
        self._waiting: list[tuple[Clip, Pixels]] = []

    def add(self, clip: Clip) -> None:
        frames = clip.frames
        before = frames[:1] if self._last_frame is None else self._last_frame
        self._last_frame = frames[-1:]
        if self._still is not None and _looks_the_same(frames, self._still):
            self._repeats[-1] += 1
            return
        shown = np.concatenate([before, frames])
        # The networks would take bars for a title card, and the motion would count for less.
        if (bars := bars_of(clip.middles[0][None], self._aspect)).any():
            shown = _filled(shown, bars)
            clip = Clip(shown[1:], [_filled(middle[None], bars)[0] for middle in clip.middles])
        changes = pixel_changes(shown)
        self._still = None if changes.any() else frames
        self._repeats.append(1)
        self._waiting.append((clip, changes))
        if len(self._waiting) == self._batch_size:
            self._run()

    def finish(self) -> Seen:
        if self._waiting:
            self._run()
        tables = {name: rows.all().repeat(self._repeats, 0) for name, rows in self._rows.items()}
        return Seen(self._clip, **tables)

    def _run(self) -> None:
        clips, changes = zip(*self._waiting, strict=True)
        self._waiting = []
        frames = np.stack([clip.frames for clip in clips])
        middles, *squares = map(np.stack, zip(*(clip.middles for clip in clips), strict=True))
        measures = self._graph(clips=frames, middles=middles)
        gazes = measures.get("gaze", np.ones((len(clips), 1, 1), np.float32))
        measures["change"] = np.stack(list(map(_mean_change, changes, gazes)))
        measures["sharpness"] = _sharpness(frames)
        measures["embedding"] = unit_rows(measures["embedding"])
        if self._embed:
            measures["meaning"] = self._embed(squares[0])
        for name in measures.keys() - self._unwanted:
            self._rows.setdefault(name, Rows(measures[name][0].size)).extend(measures[name])


def _filled(frames: Pixels, bars: Floats) -> Pixels:
    """With what lies between the bars stretched to the frames' size."""
    size = frames.shape[2], frames.shape[1]
    return np.stack([resized_picture(frame, size) for frame in within_bars(frames, bars)])


def _mean_change(changes: Pixels, gaze: Floats) -> Floats:
    rows, columns = (
        np.arange(side) * cells // side
        for side, cells in zip(changes.shape[1:], gaze.shape, strict=True)
    )
    weights = (_GAZE_SHARE * gaze + (1 - _GAZE_SHARE) / gaze.size)[rows][:, columns].ravel()
    by_pixel = changes.reshape(len(changes), -1).astype(np.float32)
    return np.asarray(np.einsum("fp,p->f", by_pixel, weights / weights.sum()))


def _sharpness(frames: Pixels) -> Floats:
    green = frames[..., 1].astype(np.int16)
    detail = np.abs(2 * green[..., 1:-1] - green[..., 2:] - green[..., :-2])
    return np.asarray(np.sqrt(detail.sum(axis=(2, 3), dtype=np.int32) / detail[0, 0].size / 64))


def _looks_the_same(frames: Pixels, other: Pixels) -> bool:
    return bool((np.maximum(frames, other) - np.minimum(frames, other)).max() <= _UNCHANGED_LEVELS)
