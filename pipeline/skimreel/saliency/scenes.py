"""Grouping shots into scenes."""

from itertools import pairwise

import numpy as np

from skimreel.arrays import Floats
from skimreel.records import Span

_REACH_SECONDS = 24
_SHORTEST_SCENE_SECONDS = 12
_SAME_SCENE_LIKENESS = 0.62


def find_scenes(shots: list[Span], embeddings: Floats, clip_seconds: float) -> list[Span]:
    """A scene ends at a cut after which little looks like anything shortly before it."""
    reach = round(_REACH_SECONDS / clip_seconds)
    links = []
    for shot in shots[1:]:
        first_after = int(np.ceil(shot.start / clip_seconds - 0.5))
        before, after = (
            embeddings[max(first_after - reach, 0) : first_after],
            embeddings[first_after:][:reach],
        )
        if len(before) and len(after):
            likeness = before @ after.T
            link = (likeness.max(axis=0).mean() + likeness.max(axis=1).mean()) / 2
            links.append((float(link), shot.start))
    bounds = [0.0, shots[-1].end]
    for link, time in sorted(links):
        if (
            link < _SAME_SCENE_LIKENESS
            and min(abs(time - b) for b in bounds) >= _SHORTEST_SCENE_SECONDS
        ):
            bounds.append(time)
    return [Span(start=start, end=end) for start, end in pairwise(sorted(bounds))]
