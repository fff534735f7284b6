"""Whether a picture shows something happening, rather than titles, nothing or an empty scene."""

import numpy as np

from skimreel.arrays import Floats, unit_rows
from skimreel.saliency.evidence import Cue, Evidence
from skimreel.saliency.series import held_within_shots, smoothed
from skimreel.saliency.tags import FILLER_CONCEPTS
from skimreel.xclip import prompts

_RANGE = (0.25, 0.75)  # nearly all of what is given for footage
_XCLIP_SHARE = 0.6
_AGREEMENT_SHARE = 0.8  # the rest keeps a moment that is like no other
_CONTEXT_SECONDS = 10


def _importance(evidence: Evidence) -> Floats:
    seen = evidence.seen
    judged = np.full(len(seen.change), 0.5) if seen.importance is None else seen.importance[:, 0]
    if seen.meaning is not None:
        judged = judged + _XCLIP_SHARE * (prompts.importance(seen.meaning) - judged)
        judged = _agreed(judged, seen.meaning)
    by_clip = np.interp(judged, _RANGE, (0, 1))
    if seen.concepts is not None:
        is_filler = [concept.name in FILLER_CONCEPTS for concept in evidence.manifest.concepts]
        by_clip *= 1 - seen.concepts[:, is_filler].sum(axis=1)
    # One frame says little, so the passage around it has an equal say.
    curve = held_within_shots(by_clip, seen.clip.seconds, evidence.shots)
    return (curve + smoothed(curve, _CONTEXT_SECONDS)) / 2


def _agreed(judged: Floats, embeddings: Floats) -> Floats:
    """Each clip is judged again by the clips that it resembles, which draws out a video's subject.

    The mean and the spread stay as they were, so a calm video stays calm.
    """
    directions, rises = unit_rows(embeddings - embeddings.mean(axis=0)), judged - judged.mean()
    votes = directions @ (rises @ directions)
    agreed = (votes - votes.mean()) * rises.std() / max(votes.std(), 1e-9)
    return np.asarray(judged + _AGREEMENT_SHARE * (agreed - rises))


CUE = Cue("semantic", _importance, 1)
