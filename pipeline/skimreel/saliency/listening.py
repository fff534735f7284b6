"""What the audio network and a level meter make of each second."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats
from skimreel.graph import Graph
from skimreel.records import CURVE_RATE
from skimreel.saliency.series import Rows

SILENCE_DB = -80  # below full scale


@dataclass(frozen=True)
class Heard:
    """Each array has a row for each second."""

    level_db: Floats  # at the curves' rate, like speech
    speech: Floats
    saliency: Floats
    sounds: Floats
    embedding: Floats | None = None


class Listener:
    def __init__(self, graph: Callable[[], Graph], *, keeps_features: bool) -> None:
        self._graph = graph  # not loaded for a silent video
        self._unwanted = {"log_mel"} if keeps_features else {"log_mel", "embedding"}
        self._rows: dict[str, Rows] = {}
        self._seconds: list[int] = []

    def add(self, first_second: int, samples: Floats) -> None:
        steps = samples.reshape(len(samples), CURVE_RATE, -1)
        level_db = 10 * np.log10(steps.var(axis=2) + 1e-12)
        audible = np.flatnonzero(level_db.max(axis=1) > SILENCE_DB)
        if not len(audible):
            return
        measures = self._graph()(waveforms=samples[audible])
        measures["level_db"] = level_db[audible]
        for name in measures.keys() - self._unwanted:
            self._rows.setdefault(name, Rows(measures[name][0].size)).extend(measures[name])
        self._seconds += (first_second + audible).tolist()

    def finish(self, seconds: int) -> Heard | None:
        """None if there was no sound at all while the picture ran."""
        places = np.array(self._seconds, int)
        is_inside = places < seconds
        if not is_inside.any():
            return None
        tables = {}
        for name, rows in self._rows.items():
            values, silent = rows.all(), -120 if name == "level_db" else 0
            tables[name] = np.full((seconds, values.shape[1]), silent, np.float32)
            tables[name][places[is_inside]] = values[is_inside]
        return Heard(**tables)
