"""Steering the curves and the events towards a text."""

import numpy as np

from skimreel.arrays import Floats, logistic, unit_rows
from skimreel.records import Analysis, Query
from skimreel.saliency.series import as_scores, held_within_shots, unpacked
from skimreel.summary.events import find_events
from skimreel.xclip.prompts import MATCHING_MARGIN, margins

_LEAST_SPREAD = 0.012  # of margins: so that a text that nothing matches changes little
_DAMPING = 0.5  # of what is least like the text
_LIFT = 0.7  # of what clearly matches it
_SHARPNESS = 150
_RELATED_MARGIN = 0.035
_RELATED_SHARES = (0.35, 0.55)


def steered(analysis: Analysis, text: str, embedding: Floats) -> Analysis:
    """An earlier query is undone first."""
    assert analysis.meanings
    rate = analysis.meanings.rate

    def as_curve(by_clip: Floats) -> Floats:
        return held_within_shots(by_clip, 1 / rate, analysis.shots)

    margin = margins(unit_rows(unpacked(analysis.meanings)), embedding)
    likeness = as_curve(logistic((margin - margin.mean()) / max(margin.std(), _LEAST_SPREAD)))
    match = as_curve(logistic(_SHARPNESS * (margin - MATCHING_MARGIN)))
    # A text that fits most of a video, as its title does, singles out no part as an event.
    lift = np.interp(np.mean(margin > _RELATED_MARGIN), _RELATED_SHARES, (_LIFT, 0)) * match

    def steer(values: list[float]) -> list[float]:
        damped = np.array(values) * (1 - _DAMPING * (1 - likeness))
        return as_scores(damped + (1 - damped) * lift)

    plain = analysis.query or analysis.curves
    query = Query(
        text=text, relevance=as_scores(likeness * match), semantic=plain.semantic, fused=plain.fused
    )
    curves = analysis.curves.model_copy(
        update={"semantic": steer(plain.semantic), "fused": steer(plain.fused)}
    )
    events = find_events(curves, analysis.shots, analysis.tags, analysis.subtitles, is_steered=True)
    return analysis.model_copy(update={"query": query, "curves": curves, "events": events})
