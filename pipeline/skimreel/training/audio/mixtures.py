"""One-second mixtures of speech, music, effects and ambience, as soundtracks have them."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft

from skimreel.arrays import Flags, Floats
from skimreel.errors import SkimreelError
from skimreel.media.sound import read_recording
from skimreel.model import SAMPLE_RATE
from skimreel.training.audio.network import STEPS_PER_PATCH
from skimreel.training.examples import is_held_out
from skimreel.training.recipe import AudioRecipe, Role

# The loudest layer first, and how often each kind of scene is drawn.
_SCENES: dict[tuple[Role, ...], float] = {
    ("effect",): 0.3,
    ("effect", "effect"): 0.06,
    ("effect", "music"): 0.13,
    ("effect", "ambience"): 0.06,
    ("music",): 0.11,
    ("music", "effect"): 0.06,
    ("ambience",): 0.03,
    ("speech",): 0.07,
    ("speech", "music"): 0.08,
    ("speech", "effect"): 0.05,
    ("speech", "ambience"): 0.02,
    ("music", "speech"): 0.03,
}
_ESC50_TEST_FOLD = "5-"
_ESC50_OPEN_LICENCES = {"CC0", "CC-BY"}
_SPEECH_RANGE_DB = 25  # quieter than this below a speaker's level is a pause
_CLEAR_LAYER_DB = -8
_SUDDEN_RISE_DB = (3, 15)
_PADDED_SAMPLES = 2 * SAMPLE_RATE


@dataclass(frozen=True)
class Mixture:
    samples: Floats
    speech: Flags | None  # by step; None if no speech was mixed in
    held_out: bool
    clear_layers: list[Floats]  # of a mixture of several: those that a listener can make out
    suddenness: float  # from 0 to 1: how far an effect leaps out of the rest


class Mixer:
    def __init__(self, recipe: AudioRecipe, data: Path, rng: np.random.Generator) -> None:
        self._rng = rng
        self._recordings: dict[tuple[Role, bool], list[Floats]] = defaultdict(list)
        weights: dict[tuple[Role, bool], list[float]] = defaultdict(list)
        sources: list[tuple[list[Path], Role, float]] = [
            (_files(data, source.files), source.role, source.weight) for source in recipe.sources
        ]
        sources.append((open_esc50_clips(data / "esc50"), "effect", recipe.esc50_weight))
        for paths, role, weight in sources:
            for path in paths:
                samples = np.trim_zeros(read_recording(path, SAMPLE_RATE))
                if len(samples) > SAMPLE_RATE // 20:
                    key = role, is_held_out(_origin(path))
                    self._recordings[key].append(samples / _rms(samples))
                    # A click has less to teach than a recording of several seconds.
                    weights[key].append(weight / len(paths) * min(len(samples) / SAMPLE_RATE, 2))
        self._odds = {key: np.cumsum(values) / sum(values) for key, values in weights.items()}

    def mix(self) -> Mixture:
        rng = self._rng
        held_out = rng.random() < 0.05
        roles = list(_SCENES)[rng.choice(len(_SCENES), p=list(_SCENES.values()))]
        hiss = rng.standard_normal(SAMPLE_RATE, np.float32) * 10 ** rng.uniform(-5, -2)
        speech, layers = None, []
        for place, role in enumerate(roles):
            layer = self._excerpt(role, held_out)
            if role == "speech":
                speech = _levels_db(layer) > -_SPEECH_RANGE_DB
            gain_db = -rng.uniform(0, 10 if role == "speech" else 20) if place else 0
            layers.append(self._coloured(layer) * 10 ** (gain_db / 20))
        samples = hiss + sum(layers)
        levels = _levels_db(samples)
        effects = [layer for layer, role in zip(layers, roles, strict=True) if role == "effect"]
        rise = max(
            (_levels_db(effect).max() - np.quantile(levels, 0.3) for effect in effects), default=0
        )
        clear = [
            layer for layer in layers if (_levels_db(layer).max() - levels.max()) > _CLEAR_LAYER_DB
        ]
        return Mixture(
            self._at_some_level(samples),
            speech,
            held_out,
            [self._at_some_level(layer) for layer in clear if len(layers) > 1],
            float(np.interp(rise, _SUDDEN_RISE_DB, (0, 1))),
        )

    def _at_some_level(self, samples: Floats) -> Floats:
        peak = self._rng.uniform(0.2, 0.9)
        return np.asarray(samples * peak / (np.abs(samples).max() + 1e-9), np.float32)

    def _excerpt(self, role: Role, held_out: bool) -> Floats:
        rng = self._rng
        key = (role, held_out) if (role, held_out) in self._odds else (role, False)
        recording = self._recordings[key][np.searchsorted(self._odds[key], rng.random())]
        speed = 1 if rng.random() < 0.3 else np.exp(rng.uniform(-0.2, 0.25))
        needed = int(SAMPLE_RATE * speed) + 2
        for _ in range(5):
            start = int(rng.integers(-needed // 3, max(len(recording) - needed * 2 // 3, 1)))
            piece = recording[max(start, 0) : start + needed]
            if _rms(piece) > 0.3 or role == "speech":
                break
        positions = np.arange(SAMPLE_RATE) * speed + min(start, 0)
        return np.asarray(np.interp(positions, np.arange(len(piece)), piece, left=0, right=0))

    def _coloured(self, layer: Floats) -> Floats:
        """The layer through a random microphone, and sometimes in a room."""
        rng = self._rng
        if rng.random() < 0.4:
            return layer
        spectrum = fft.rfft(layer.astype(np.float32), _PADDED_SAMPLES)
        octaves = np.log2(np.arange(len(spectrum), dtype=np.float32) / 2 + 30)
        gains_db = np.interp(octaves, np.linspace(5, 13, 7), rng.normal(0, 5, 7))
        spectrum *= np.exp(gains_db / 8.686)
        if rng.random() < 0.4:
            decay = np.exp(-np.arange(SAMPLE_RATE // 2) / (SAMPLE_RATE * rng.uniform(0.02, 0.15)))
            echoes = rng.standard_normal(len(decay)) * decay
            echoes *= rng.uniform(0.1, 0.9) / np.linalg.norm(echoes)
            spectrum *= 1 + fft.rfft(echoes.astype(np.float32), _PADDED_SAMPLES)
        return np.asarray(fft.irfft(spectrum)[:SAMPLE_RATE])


def _levels_db(second: Floats) -> Floats:
    return np.asarray(10 * np.log10(np.square(second).reshape(STEPS_PER_PATCH, -1).mean(1) + 1e-10))


def _rms(samples: Floats) -> float:
    return float(np.sqrt(np.square(samples).mean())) + 1e-9


def _files(data: Path, pattern: str) -> list[Path]:
    paths = sorted(path for path in data.glob(pattern) if path.suffix in (".wav", ".ogg", ".flac"))
    if not paths:
        raise SkimreelError(f"{data}: no sound file matches {pattern}")
    return paths


def _origin(path: Path) -> str:
    """What clips of one recording, or of one speaker, have in common."""
    parts = path.stem.split("-")
    if not parts[0].isdigit():
        return path.stem.rstrip("0123456789_.")
    return parts[1] if path.suffix == ".wav" and len(parts) > 1 else parts[0]


def open_esc50_clips(folder: Path) -> list[Path]:
    with (folder / "esc50_licences.csv").open(encoding="utf-8", newline="") as file:
        return [
            folder / "audio" / row["filename"]
            for row in csv.DictReader(file)
            if row["licence"] in _ESC50_OPEN_LICENCES
            and not row["filename"].startswith(_ESC50_TEST_FOLD)
        ]
