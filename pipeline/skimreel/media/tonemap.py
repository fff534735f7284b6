"""A look-up table from HDR (BT.2100, PQ or HLG) to ordinary video (BT.709)."""

from functools import cache

import numpy as np

from skimreel.arrays import Floats

PQ, HLG = 16, 18  # transfer code points of ITU-T H.273

_WHITE_NITS = 203  # the reference white of ITU-R BT.2408
_HLG_PEAK_NITS = 1000
_KNEE = 0.6  # of reference white: darker light is left as it is
_GRID = 65
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


@cache
def cube_table(transfer: int) -> bytes:
    """The table, in the text format of .cube files."""
    blue, green, red = np.indices((_GRID,) * 3).reshape(3, -1) / (_GRID - 1)
    signal = np.stack([red, green, blue], axis=1)
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = np.maximum(nits / _WHITE_NITS @ _BT2020_TO_BT709.T, 0)
    # Scaling all three channels by the brightest one keeps the hue of highlights.
    peak = np.maximum(light.max(axis=1, keepdims=True), _KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    light *= (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak
    numbers = np.array([f"{n / 4095:.5f}" for n in range(4096)], "S7")
    cells = np.strings.add(
        numbers[np.round(4095 * light ** (1 / 2.4)).astype(int)], [b" ", b" ", b"\n"]
    )
    return f"LUT_3D_SIZE {_GRID}\n".encode() + cells.tobytes()


def _pq_nits(signal: Floats) -> Floats:
    root = signal ** (1 / 78.84375)
    ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return np.asarray(10000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: Floats) -> Floats:
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, upper)
    return np.asarray(_HLG_PEAK_NITS * scene * (scene @ _BT2020_LUMA)[:, None] ** 0.2)
