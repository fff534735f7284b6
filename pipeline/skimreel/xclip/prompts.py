"""What a picture's likeness to groups of prompts says about it."""

import zipfile
from collections.abc import Iterable
from functools import cache

import numpy as np

from skimreel.arrays import Floats, logistic
from skimreel.xclip.files import BUNDLE

MATCHING_MARGIN = 0.06

_CONCEPT_SHARPNESS = 100  # X-CLIP's own scale from cosines to logits
_IMPORTANCE_SHARPNESS = 40


@cache
def _shipped() -> dict[str, Floats]:
    """The embeddings of groups of prompts: eventful, dull, other, and one for each concept."""
    with zipfile.ZipFile(BUNDLE) as bundle, np.load(bundle.open("prompts.npz")) as groups:
        return {name: groups[name].astype(np.float32) for name in groups}


def importance(pictures: Floats) -> Floats:
    return preference(pictures, _shipped()["eventful"], _shipped()["dull"])


def preference(pictures: Floats, liked: Floats, disliked: Floats) -> Floats:
    return logistic(_IMPORTANCE_SHARPNESS * pictures @ (liked.mean(0) - disliked.mean(0)))


def concepts(pictures: Floats) -> dict[str, Floats]:
    groups = {name: each for name, each in _shipped().items() if name not in ("eventful", "dull")}
    return dict(zip(groups, shares(pictures, groups.values()).T, strict=True))


def margins(pictures: Floats, text: Floats) -> Floats:
    """How much more each picture is like a text than like prompts in general."""
    return np.asarray(pictures @ (text - _usual_prompt()))


@cache
def _usual_prompt() -> Floats:
    return np.asarray(np.concatenate(list(_shipped().values())).mean(axis=0))


def shares(pictures: Floats, groups: Iterable[Floats]) -> Floats:
    """One vote for each picture, split among the groups."""
    fits = np.stack(
        [np.logaddexp.reduce(_CONCEPT_SHARPNESS * pictures @ g.T, axis=1) for g in groups], 1
    )
    return np.asarray(np.exp(fits - np.logaddexp.reduce(fits, axis=1, keepdims=True)))
