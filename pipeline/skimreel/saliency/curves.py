"""The five saliency curves. Their scales are fixed, so a calm video stays low throughout."""

import numpy as np

from skimreel.arrays import Floats
from skimreel.model import Manifest
from skimreel.records import CURVE_RATE, Curves, Line, Span
from skimreel.saliency.dialogue import dialogue_curve
from skimreel.saliency.fusion import fuse
from skimreel.saliency.listening import SILENCE_DB, Heard
from skimreel.saliency.motion import motion_level
from skimreel.saliency.series import curve_length, moving_mean, on_curve, runs, smoothed
from skimreel.saliency.watching import Seen
from skimreel.settings import Settings

FILLER_CONCEPTS = ("titles", "blank")

_QUIETEST_REFERENCE_DB = -50  # so that hiss is not the measure of all things
_LOUDNESS_RANGE_DB = (-10, 15)  # about the soundtrack's usual level
_STRONG_ONSET_DB = 4
_SHORTEST_DROPOUT_SECONDS = 3
_SURROUNDINGS_SECONDS = 10
_IMPORTANCE_RANGE = (0.25, 0.75)  # nearly all of what the network gives for footage
_EDGE_DISCOUNT = 0.3
_DIALOGUE_LIFT = 0.5


def make_curves(
    seen: Seen,
    heard: Heard | None,
    lines: list[Line],
    shots: list[Span],
    manifest: Manifest,
    settings: Settings,
) -> Curves:
    length = curve_length(shots[-1].end)
    visual = _visual(seen, shots, length)
    semantic = _semantic(seen, manifest, shots, length)
    semantic += (1 - semantic) * _DIALOGUE_LIFT * smoothed(dialogue_curve(lines, length), 0.5)
    senses, weights = [visual], [settings.visual_weight]
    audio = None if heard is None else _audio(heard, length)
    if audio is not None:
        senses.append(audio)
        weights.append(settings.audio_weight)
    return Curves(
        audio=None if audio is None else _scores(audio),
        visual=_scores(visual),
        sensory=_scores(fuse(senses, weights, settings.fusion)),
        semantic=_scores(semantic),
        fused=_scores(
            fuse([*senses, semantic], [*weights, settings.semantic_weight], settings.fusion)
        ),
    )


def _scores(curve: Floats) -> list[float]:
    thousandths = np.round(np.nan_to_num(curve).clip(0, 1) * 1000).astype(int)
    # Sharing the 1001 possible objects takes a quarter of the memory.
    scores: list[float] = (np.arange(1001) / 1000).astype(object)[thousandths].tolist()
    return scores


def _visual(seen: Seen, shots: list[Span], length: int) -> Floats:
    rate = seen.clip.frame_rate
    change = seen.change.ravel().copy()
    cuts = np.ceil(np.array([shot.start for shot in shots[1:]]) * rate - 0.02).astype(int)
    cuts = cuts[(cuts > 0) & (cuts < len(change) - 1)]
    change[cuts] = np.minimum(change[cuts - 1], change[cuts + 1])
    # A change lies between its frame and the one before.
    motion = on_curve(motion_level(moving_mean(np.append(change[1:], change[-1]), 3)), rate, length)
    action = on_curve(seen.action.ravel(), seen.action.shape[1] / seen.clip.seconds, length)
    return smoothed(0.4 * motion + 0.6 * np.minimum(action, motion), 0.8)


def _semantic(seen: Seen, manifest: Manifest, shots: list[Span], length: int) -> Floats:
    is_filler = [concept.name in FILLER_CONCEPTS for concept in manifest.concepts]
    content = 1 - seen.concepts[:, is_filler].sum(axis=1)
    by_clip = content * np.interp(seen.importance[:, 0], _IMPORTANCE_RANGE, (0, 1))
    progress = (np.arange(length) + 0.5) / length
    # Videos open and close with what matters least.
    position = 1 - _EDGE_DISCOUNT * (2 * progress - 1) ** 2
    held = _held_within_shots(by_clip, seen.clip.seconds, shots, length)
    return smoothed(held * position, 1)


def _held_within_shots(
    by_clip: Floats, clip_seconds: float, shots: list[Span], length: int
) -> Floats:
    """A clip's value describes its middle frame, so it is not carried across a cut."""
    curve = on_curve(by_clip, 1 / clip_seconds, length)
    middles = (np.arange(len(by_clip)) + 0.5) * clip_seconds
    for shot in shots:
        first, last = np.searchsorted(middles, [shot.start, shot.end])
        if first < last:
            steps = np.arange(
                round(shot.start * CURVE_RATE), min(round(shot.end * CURVE_RATE), length)
            )
            curve[steps] = np.interp(steps / CURVE_RATE, middles[first:last], by_clip[first:last])
    return curve


def _audio(heard: Heard, length: int) -> Floats:
    """NaN where the soundtrack is absent."""
    level_db = heard.level_db.ravel()[:length]
    sustained_db = 10 * np.log10(moving_mean(10 ** (level_db / 10), 9) + 1e-12)
    is_silent = level_db <= SILENCE_DB
    usual_db = np.median(sustained_db[~is_silent]) if not is_silent.all() else 0
    above_usual = sustained_db - max(usual_db, _QUIETEST_REFERENCE_DB)
    # The ear adapts: a bang in a quiet scene draws more attention than a long, loud tune.
    heard_db = np.maximum(above_usual, _LOUDNESS_RANGE_DB[0])
    above_surroundings = above_usual - smoothed(heard_db, 2 * _SURROUNDINGS_SECONDS)
    loudness = np.interp((above_usual + above_surroundings) / 2, _LOUDNESS_RANGE_DB, (0, 1))
    audibility = np.interp(above_usual, (-25, -5), (0, 1))
    onset = (moving_mean(heard.onset.ravel()[:length], 13) / _STRONG_ONSET_DB).clip(0, 1)
    saliency = on_curve(heard.saliency[:, 0], 1, length)
    curve = smoothed(0.45 * loudness + audibility * (0.15 * onset + 0.4 * saliency), 0.8)
    for start, end in runs(is_silent):
        if _SHORTEST_DROPOUT_SECONDS * CURVE_RATE <= end - start < length:
            curve[start:end] = np.nan
    return curve
