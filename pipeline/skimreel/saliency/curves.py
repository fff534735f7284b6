"""The five saliency curves. Their scales are fixed, so a calm video stays low throughout."""

from collections.abc import Collection

import numpy as np

from skimreel import plugins
from skimreel.arrays import Floats
from skimreel.records import CURVE_RATE, Curves
from skimreel.saliency import tuning
from skimreel.saliency.evidence import Cue, Evidence
from skimreel.saliency.fusion import fuse
from skimreel.saliency.listening import SILENCE_DB
from skimreel.saliency.series import as_scores, on_curve, runs, smoothed
from skimreel.settings import Settings

_CUES = "skimreel.saliency.cues"
_SMOOTHING_SECONDS = {"audio": 0.8, "visual": 0.8, "semantic": 1}
_SHORTEST_DROPOUT_SECONDS = 3


def all_cues() -> dict[str, Cue]:
    return {name: plugins.load(_CUES, name).CUE for name in plugins.names_in(_CUES)}


def make_curves(evidence: Evidence, settings: Settings, *, without: Collection[str] = ()) -> Curves:
    layers = cue_layers(evidence, without)

    def joined(*names: str) -> Floats:
        present = [name for name in names if name in layers]
        weights = [getattr(settings, f"{name}_weight") for name in present]
        return fuse([layers[name] for name in present], weights, settings.fusion)

    semantic, fused = layers["semantic"], joined("visual", "audio", "semantic")
    if heads := evidence.manifest.tuning:
        semantic = tuning.applied(heads.importance, tuning.features(evidence), evidence.length)
        fused = tuning.applied(heads.fusion, tuning.curves(layers, semantic), evidence.length)
    return Curves(
        audio=as_scores(layers["audio"]) if "audio" in layers else None,
        visual=as_scores(layers["visual"]),
        sensory=as_scores(joined("visual", "audio")),
        semantic=as_scores(semantic),
        fused=as_scores(fused),
    )


def cue_layers(evidence: Evidence, without: Collection[str] = ()) -> dict[str, Floats]:
    """The visual and semantic curves, and the audio curve, which is NaN where sound drops out."""
    cues = [cue for name, cue in all_cues().items() if name not in without]
    layers = {}
    for name, seconds in _SMOOTHING_SECONDS.items():
        if name != "audio" or evidence.heard:
            own = [cue for cue in cues if cue.layer == name]
            alone = _alone(evidence, name)
            layers[name] = _layer(evidence, own, seconds) if alone is None else alone
    if evidence.heard:
        for start, end in runs(evidence.level_db <= SILENCE_DB):
            if _SHORTEST_DROPOUT_SECONDS * CURVE_RATE <= end - start < evidence.length:
                layers["audio"][start:end] = np.nan
    return layers


def _layer(evidence: Evidence, cues: list[Cue], smoothing_seconds: float) -> Floats:
    adding = [cue for cue in cues if cue.role == "adds"]
    curve: Floats = np.zeros(evidence.length)
    for cue in adding:
        curve += cue.curve(evidence) * cue.weight / sum(each.weight for each in adding)
    for cue in cues:
        if cue.role == "scales":
            curve *= 1 - cue.weight * (1 - cue.curve(evidence))
    curve = smoothed(curve, smoothing_seconds)
    for cue in cues:
        if cue.role == "lifts":
            curve += (1 - curve) * cue.weight * cue.curve(evidence)
    return curve


def _alone(evidence: Evidence, layer: str) -> Floats | None:
    """A network that has learnt people's saliency labels stands for its layers by itself."""
    if ("audio" if layer == "audio" else "visual") not in evidence.manifest.alone:
        return None
    if layer == "audio":
        return on_curve(evidence.sound.saliency[:, 0], 1, evidence.length)
    seen = evidence.seen
    assert seen.importance is not None
    return on_curve(seen.importance[:, 0], 1 / seen.clip.seconds, evidence.length)
