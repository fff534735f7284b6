"""The inputs of the heads that are fitted to a user's labels, and how a head is applied."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats, logistic
from skimreel.model import Head
from skimreel.records import CURVE_RATE
from skimreel.saliency.evidence import Evidence
from skimreel.saliency.series import centrality, on_curve, smoothed

_CONTEXT_SECONDS = 12


class Input(NamedTuple):
    rows: Floats
    rate: float


def features(evidence: Evidence) -> dict[str, Input]:
    seen, rate = evidence.seen, 1 / evidence.seen.clip.seconds
    by_clip = {"features": seen.features, "embedding": seen.embedding, "meaning": seen.meaning}
    inputs = {name: Input(rows, rate) for name, rows in by_clip.items() if rows is not None}
    if evidence.heard and evidence.heard.embedding is not None:
        inputs["sound"] = Input(evidence.heard.embedding, 1)
    return inputs


def curves(layers: Mapping[str, Floats], importance: Floats) -> dict[str, Input]:
    """Each curve as it is, and in its context."""
    inputs = {"position": Input(centrality(len(importance))[:, None], CURVE_RATE)}
    for name, curve in {**layers, "importance": importance}.items():
        known = np.nan_to_num(curve)
        inputs[name] = Input(np.c_[known, smoothed(known, _CONTEXT_SECONDS)], CURVE_RATE)
    return inputs


def applied(head: Head, inputs: Mapping[str, Input], length: int) -> Floats:
    """An input that a video lacks counts as zero, as it did in training."""
    logits: Floats = np.full(length, head.bias)
    for name in sorted(head.weights.keys() & inputs.keys()):
        rows, rate = inputs[name]
        logits += on_curve(rows @ np.array(head.weights[name], np.float32), rate, length)
    return logistic(logits)
