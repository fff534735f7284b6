"""The figures of an evaluation: for each item, and overall with their intervals."""

import io
import json
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats

SCORED = "scored"  # the system under evaluation; any other is there for comparison

_RESAMPLES = 2000


class Figure(NamedTuple):
    metric: str
    system: str
    value: float
    interval: tuple[float, float] | None  # 95%, by resampling the items; None for a single one

    @property
    def name(self) -> str:
        return self.metric if self.system == SCORED else f"{self.metric}_{self.system}"


class Report:
    def __init__(self) -> None:
        self.heading: dict[str, object] = {}
        self.missing: list[str] = []
        self._values: dict[str, dict[str, dict[str, float]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self._curves: dict[tuple[str, str], dict[str, list[Floats]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, item: str, system: str, figures: Mapping[str, float]) -> None:
        """A figure that is undefined for an item is left out of the mean."""
        for metric, value in figures.items():
            if np.isfinite(value):
                self._values[metric][system][item] = float(value)

    def add_curve(self, axes: tuple[str, str], system: str, x: Floats, y: Floats) -> None:
        """An item's curve, whose x rises from 0 to 1. The plot shows the mean of them."""
        self._curves[axes][system].append(np.interp(np.linspace(0, 1, 201), x, y))

    def figures(self) -> list[Figure]:
        return [
            Figure(metric, system, float(np.mean(values)), _interval(values))
            for metric, systems in self._values.items()
            for system, items in systems.items()
            if (values := list(items.values()))
        ]

    @property
    def metrics(self) -> dict[str, float]:
        return {figure.name: figure.value for figure in self.figures()}

    def items(self) -> dict[str, dict[str, float]]:
        """The scored system's figures."""
        table: dict[str, dict[str, float]] = defaultdict(dict)
        for metric, systems in self._values.items():
            for item, value in systems.get(SCORED, {}).items():
                table[item][metric] = value
        return dict(table)

    def as_json(self) -> bytes:
        figures = self.figures()
        content = self.heading | {
            "metrics": {figure.name: figure.value for figure in figures},
            "intervals": {figure.name: figure.interval for figure in figures},
            "items": self.items(),
            "missing": self.missing,
        }
        return json.dumps(content, indent=1).encode()

    def as_plot(self, image_format: str) -> bytes:
        from matplotlib.figure import Figure as Canvas

        canvas = Canvas(figsize=(5 * len(self._curves), 4.6), layout="constrained")
        panels = canvas.subplots(1, len(self._curves), squeeze=False)[0]
        for panel, ((x, y), systems) in zip(panels, self._curves.items(), strict=True):
            for system, curves in systems.items():
                width = 2.5 if system == SCORED else 1
                panel.plot(
                    np.linspace(0, 1, 201), np.mean(curves, 0), label=system, linewidth=width
                )
            panel.set(xlabel=x, ylabel=y, xlim=(0, 1), ylim=(0, 1.01))
            panel.legend()
        image = io.BytesIO()
        canvas.savefig(image, format=image_format)
        return image.getvalue()


def _interval(values: list[float]) -> tuple[float, float] | None:
    if len(values) < 2:
        return None
    means = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, (0.025, 0.975)).tolist()
    return low, high
