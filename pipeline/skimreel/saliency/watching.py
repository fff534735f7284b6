"""What the visual network and the plain motion cue make of each clip."""

from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.model import ClipFormat
from skimreel.saliency.graph import Graph
from skimreel.saliency.motion import pixel_changes
from skimreel.saliency.series import Rows, unit_rows

_GAZE_SHARE = 0.5  # the rest of the attention is spread evenly, for what happens out of focus
_UNCHANGED_LEVELS = 3


@dataclass(frozen=True)
class Seen:
    """Each array has a row for each clip."""

    clip: ClipFormat
    change: Floats  # for each frame: the mean pixel change since the last, weighted by gaze
    sharpness: Floats  # for each frame
    action: Floats  # for each pair of frames: the motion of subjects, without the camera's
    importance: Floats
    concepts: Floats
    embedding: Floats


@dataclass
class _Waiting:
    frames: Pixels
    middle: Pixels
    changes: Pixels
    repeats: int = 1  # a still picture is looked at once, however long it stays


class Watcher:
    def __init__(self, graph: Graph, clip: ClipFormat, batch_size: int) -> None:
        self._graph = graph
        self._clip = clip
        self._batch_size = batch_size
        self._rows: dict[str, Rows] = {}
        self._last_frame: Pixels | None = None
        self._still: Pixels | None = None
        self._waiting: list[_Waiting] = []
        self._measures: dict[str, Floats] = {}

    def add(self, frames: Pixels, middle: Pixels) -> None:
        before = frames[:1] if self._last_frame is None else self._last_frame
        self._last_frame = frames[-1:]
        if self._still is not None and _looks_the_same(frames, self._still):
            if self._waiting:
                self._waiting[-1].repeats += 1
            else:
                self._keep(self._measures)
            return
        changes = pixel_changes(np.concatenate([before, frames]))
        self._still = None if changes.any() else frames
        self._waiting.append(_Waiting(frames, middle, changes))
        if len(self._waiting) == self._batch_size:
            self._run()

    def finish(self) -> Seen:
        if self._waiting:
            self._run()
        return Seen(self._clip, **{name: rows.all() for name, rows in self._rows.items()})

    def _run(self) -> None:
        batch, self._waiting = self._waiting, []
        outputs = self._graph(
            clips=np.stack([each.frames for each in batch]),
            middles=np.stack([each.middle for each in batch]),
        )
        for place, each in enumerate(batch):
            self._measures = self._measure(each, {name: v[place] for name, v in outputs.items()})
            for _ in range(each.repeats):
                self._keep(self._measures)

    def _keep(self, measures: dict[str, Floats]) -> None:
        for name, values in measures.items():
            self._rows.setdefault(name, Rows(values.size)).extend(values)

    @staticmethod
    def _measure(clip: _Waiting, outputs: dict[str, Floats]) -> dict[str, Floats]:
        frames, gaze = clip.frames, outputs.pop("gaze")
        rows, columns = (
            np.arange(side) * cells // side
            for side, cells in zip(frames.shape[1:3], gaze.shape, strict=True)
        )
        weights = (_GAZE_SHARE * gaze + (1 - _GAZE_SHARE) / gaze.size)[rows][:, columns].ravel()
        changes = clip.changes.reshape(len(frames), -1)
        green = frames[..., 1].astype(np.int16)
        detail = np.abs(2 * green[:, :, 1:-1] - green[:, :, 2:] - green[:, :, :-2])
        return outputs | {
            "change": np.einsum("fp,p->f", changes.astype(np.float32), weights / weights.sum()),
            "sharpness": np.sqrt(detail.sum(axis=(1, 2), dtype=np.int32) / detail[0].size / 64),
            "embedding": unit_rows(outputs["embedding"]),
        }


def _looks_the_same(frames: Pixels, other: Pixels) -> bool:
    return bool((np.maximum(frames, other) - np.minimum(frames, other)).max() <= _UNCHANGED_LEVELS)
