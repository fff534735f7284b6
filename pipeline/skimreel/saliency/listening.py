"""What the audio network and the plain sound cues make of each second."""

from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats
from skimreel.records import CURVE_RATE
from skimreel.saliency.graph import Graph
from skimreel.saliency.series import Rows

SILENCE_DB = -80  # below full scale

_ONSET_RANGE_DB = 45  # bands this far below the loudest are masked by it


@dataclass(frozen=True)
class Heard:
    """Each array has a row for each second."""

    level_db: Floats  # at the curves' rate, like onset and speech
    onset: Floats  # the mean rise of the mel bands, in decibels
    speech: Floats
    saliency: Floats
    sounds: Floats


class Listener:
    def __init__(self, graph: Graph, classes: int) -> None:
        self._graph = graph
        per_step = dict.fromkeys(("level_db", "onset", "speech"), CURVE_RATE)
        self._widths = per_step | {"saliency": 1, "sounds": classes}
        self._rows = {name: Rows(width) for name, width in self._widths.items()}
        self._seconds: list[int] = []

    def add(self, first_second: int, samples: Floats) -> None:
        steps = samples.reshape(len(samples), CURVE_RATE, -1)
        level_db = 10 * np.log10(steps.var(axis=2) + 1e-12)
        audible = np.flatnonzero(level_db.max(axis=1) > SILENCE_DB)
        if not len(audible):
            return
        outputs = self._graph(waveforms=samples[audible])
        measures = outputs | {"level_db": level_db[audible], "onset": _onset(outputs["log_mel"])}
        for name, rows in self._rows.items():
            rows.extend(measures[name])
        self._seconds += (first_second + audible).tolist()

    def finish(self, seconds: int) -> Heard | None:
        """None if there was no sound at all while the picture ran."""
        places = np.array(self._seconds, int)
        is_inside = places < seconds
        if not is_inside.any():
            return None
        tables = {}
        for name, width in self._widths.items():
            tables[name] = np.full((seconds, width), -120 if name == "level_db" else 0, np.float32)
            tables[name][places[is_inside]] = self._rows[name].all()[is_inside]
        return Heard(**tables)


def _onset(log_mel: Floats) -> Floats:
    bands = log_mel.reshape(len(log_mel) * CURVE_RATE, -1, log_mel.shape[2]).mean(axis=1)
    before = np.concatenate([bands[:1], bands[:-1]])
    floor = bands.max(axis=1, keepdims=True) - _ONSET_RANGE_DB
    return np.asarray(np.maximum(bands - np.maximum(before, floor), 0).mean(axis=1))
