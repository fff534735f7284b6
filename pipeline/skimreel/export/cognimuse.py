"""Saliency labels in the layout of the COGNIMUSE database."""

import io
from pathlib import Path

import numpy as np

from skimreel.records import Analysis, Layer
from skimreel.saliency.series import curve_slice

# The folder and the token of each layer's file.
LAYER_NAMES: dict[Layer, tuple[str, str]] = {
    "audio": ("Audio", "Audio"),
    "visual": ("Visual", "Visual"),
    "sensory": ("Sensory-AV", "Sensory"),
    "semantic": ("Semantics", "Semantics"),
    "fused": ("AVS", "AVS"),
}
VARIABLE = "IF23"


def label_paths(root: Path, film: str) -> dict[Layer, Path]:
    return {
        layer: root / film / "SaliencyAnnotation" / folder / f"Labs_{film}_{token}_{VARIABLE}.mat"
        for layer, (folder, token) in LAYER_NAMES.items()
    }


def label_file(analysis: Analysis, layer: Layer) -> bytes:
    """A frame is salient inside an event that the layer raised; for `fused`, inside any."""
    from scipy.io import savemat

    labels = np.zeros((1, len(analysis.curves.fused)), np.uint8)
    for event in analysis.events:
        if layer in (*event.layers, "fused"):
            labels[0, curve_slice(event)] = 1
    content = io.BytesIO()
    savemat(content, {VARIABLE: labels}, do_compression=True)
    return content.getvalue()
