"""The stretches that stand out from the rest of a video."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from skimreel.arrays import Floats
from skimreel.records import CURVE_RATE, LAYERS, Curves, Event, Label, Layer, Line, Span, Tag
from skimreel.saliency.dialogue import distinctiveness
from skimreel.saliency.series import curve_slice, runs, smoothed

_LEAST_RISE = 0.07  # above the usual level; less is noise
_LEAST_SENSORY_RISE = 0.05
_LAYER_RISE = 0.08
_LIVELY_LEVEL = 0.45  # a video that stays above this is eventful throughout
_SHORTEST_SECONDS = 0.6
_SUSTAINED_SECONDS = 2
_LONGEST_SECONDS = 20
_JOINING_GAP_SECONDS = 1
_SNAP_SECONDS = 0.5
_MOST_LABELS = 5


def find_events(
    curves: Curves, shots: list[Span], tags: list[Tag], lines: list[Line], *, is_steered: bool
) -> list[Event]:
    """`is_steered`: the fused curve follows what a user has asked for, or has labelled."""
    layers: dict[Layer, Floats] = {
        name: np.array(values) for name in LAYERS if (values := getattr(curves, name)) is not None
    }
    usual = {name: _usual_level(curve) for name, curve in layers.items()}
    fused = layers.pop("fused")
    cuts = np.array([0, *(shot.end for shot in shots)])
    tag_times, line_times = _times(tags), _times(lines)
    line_scores = distinctiveness(lines)
    events = []
    # An event is something that happens, so the senses count for more here than in the fusion.
    for first, last in _peaks(fused if is_steered else (fused + layers["sensory"]) / 2):
        span = Span(start=_snapped(first, cuts), end=_snapped(last, cuts))
        steps = curve_slice(span)
        rises = {name: curve[steps].mean() - usual[name] for name, curve in layers.items()}
        spoken = _overlapping(line_times, span)
        # What a picture is judged to mean wavers even when nothing moves or sounds.
        if not is_steered and (
            max(rises["visual"], rises.get("audio", 0)) < _LEAST_SENSORY_RISE
            and rises["semantic"] < 2 * _LAYER_RISE
        ):
            continue
        events.append(
            Event(
                start=span.start,
                end=span.end,
                score=round(float(fused[steps].mean() + fused[steps].max()) / 2, 3),
                layers=[
                    name
                    for name, rise in rises.items()
                    if rise >= min(_LAYER_RISE, max(rises.values()))
                ],
                labels=_labels(span, [tags[n] for n in _overlapping(tag_times, span)]),
                quote=lines[max(spoken, key=lambda n: line_scores[n])].text if spoken else None,
            )
        )
    return events


def _peaks(curve: Floats) -> Iterator[tuple[int, int]]:
    """Each rise of the curve, from where it passes half its height to where it falls below."""
    usual = _usual_level(curve)
    threshold = max(
        usual + _LEAST_RISE, min(float(np.quantile(curve, 0.8)), usual + 2 * _LEAST_RISE)
    )
    # Ticks and syllables come and go too quickly to count as a rise.
    sustained = smoothed(curve, _SUSTAINED_SECONDS)
    is_high = np.zeros(len(curve), bool)
    for first, last in runs(curve > (usual + threshold) / 2):
        if sustained[first:last].max() >= threshold:
            peak = curve[first:last].max()
            is_high[first:last] = curve[first:last] >= min((usual + peak) / 2, usual + 0.25)
    for first, last in runs(~is_high):
        if first and last < len(curve) and last - first < _JOINING_GAP_SECONDS * CURVE_RATE:
            is_high[first:last] = True
    pending = runs(is_high).tolist()[::-1]
    while pending:
        first, last = pending.pop()
        if last - first > _LONGEST_SECONDS * CURVE_RATE:
            margin = (last - first) // 4
            valley = first + margin + int(curve[first + margin : last - margin].argmin())
            pending += [[valley, last], [first, valley]]
        elif last - first >= _SHORTEST_SECONDS * CURVE_RATE:
            yield first, last


def _usual_level(curve: Floats) -> float:
    return min(float(np.median(curve)), _LIVELY_LEVEL)


def _snapped(step: int, cuts: Floats) -> float:
    seconds = min(step / CURVE_RATE, float(cuts[-1]))
    nearest = float(cuts[np.abs(cuts - seconds).argmin()])
    return nearest if abs(nearest - seconds) < _SNAP_SECONDS / 2 else seconds


def _times(spans: list[Tag] | list[Line]) -> Floats:
    return np.array([(span.start, span.end) for span in spans]).reshape(-1, 2)


def _overlapping(times: Floats, span: Span) -> list[int]:
    return list(np.flatnonzero((times[:, 0] < span.end) & (times[:, 1] > span.start)))


def _labels(span: Span, tags: list[Tag]) -> list[Label]:
    seconds: dict[str, float] = defaultdict(float)
    weighted: dict[str, float] = defaultdict(float)
    for tag in tags:
        seconds[tag.name] += tag.overlap(span)
        weighted[tag.name] += tag.overlap(span) * tag.score
    labels = [
        Label(name=name, score=round(weighted[name] / covered, 3))
        for name, covered in seconds.items()
        if covered >= min(max(span.seconds / 5, 0.9), span.seconds / 2)
    ]
    return sorted(labels, key=lambda label: -label.score)[:_MOST_LABELS]
