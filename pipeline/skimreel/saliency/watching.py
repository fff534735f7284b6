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


class Watcher:
    def __init__(self, graph: bytes, clip: ClipFormat) -> None:
        self._graph = Graph(graph)
        self._clip = clip
        self._rows: dict[str, Rows] = {}
        self._last_frame: Pixels | None = None
        self._still: tuple[Pixels, dict[str, Floats]] | None = None

    def add(self, frames: Pixels, middle: Pixels) -> None:
        before = frames[:1] if self._last_frame is None else self._last_frame
        self._last_frame = frames[-1:]
        if self._still and _looks_the_same(frames, self._still[0]):
            measures = self._still[1]
        else:
            measures = self._measure(frames, middle, before)
            is_still = not measures["change"].any()
            self._still = (frames, measures) if is_still else None
        for name, values in measures.items():
            self._rows.setdefault(name, Rows(values.size)).extend(values)

    def finish(self) -> Seen:
        return Seen(self._clip, **{name: rows.all() for name, rows in self._rows.items()})

    def _measure(self, frames: Pixels, middle: Pixels, before: Pixels) -> dict[str, Floats]:
        outputs = self._graph(clips=frames[None], middles=middle[None])
        gaze = outputs.pop("gaze")[0]
        rows, columns = (
            np.arange(side) * cells // side
            for side, cells in zip(frames.shape[1:3], gaze.shape, strict=True)
        )
        weights = (_GAZE_SHARE * gaze + (1 - _GAZE_SHARE) / gaze.size)[rows][:, columns].ravel()
        changes = pixel_changes(np.concatenate([before, frames])).reshape(len(frames), -1)
        green = frames[..., 1].astype(np.int16)
        detail = np.abs(2 * green[:, :, 1:-1] - green[:, :, 2:] - green[:, :, :-2])
        return outputs | {
            "change": np.einsum("fp,p->f", changes.astype(np.float32), weights / weights.sum()),
            "sharpness": np.sqrt(detail.sum(axis=(1, 2), dtype=np.int32) / detail[0].size / 64),
            "embedding": unit_rows(outputs["embedding"]),
        }


def _looks_the_same(frames: Pixels, other: Pixels) -> bool:
    return bool((np.maximum(frames, other) - np.minimum(frames, other)).max() <= _UNCHANGED_LEVELS)
