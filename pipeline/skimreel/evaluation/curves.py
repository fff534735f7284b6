"""The curves that are scored for a labelled video: ours or another system's, and the baselines."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skimreel.analysis import analysis_of, evidence_of
from skimreel.arrays import Flags, Floats
from skimreel.errors import SkimreelError
from skimreel.evaluation import cache
from skimreel.evaluation.labelled import Labelled, found, sampled
from skimreel.evaluation.metrics.ranking import threshold_curves
from skimreel.evaluation.names import NamedFiles
from skimreel.evaluation.options import EvaluationSettings
from skimreel.evaluation.report import SCORED, Report
from skimreel.evaluation.sheets import read_scores
from skimreel.folders import files_below
from skimreel.media.probe import probe
from skimreel.media.subtitles import sidecars
from skimreel.model import Model
from skimreel.progress import Progress
from skimreel.records import Analysis, Layer
from skimreel.saliency.evidence import Evidence
from skimreel.saliency.series import centrality, smoothed
from skimreel.summary.steering import steered
from skimreel.xclip.encoders import load_xclip

_SCORE_SUFFIXES = (".csv", ".tsv", ".txt", ".npy", ".json")
_RANDOM_STEP_SECONDS = 2
_BASELINE_SMOOTHING_SECONDS = 2


@dataclass(frozen=True)
class Analysed:
    video: Labelled
    analysis: Analysis
    evidence: Evidence

    def at_labels(self, curve: Floats | list[float], layer: Layer = "fused") -> Floats:
        return sampled(curve, self.video.times(layer, self.analysis.source.duration))

    def curves(self, layer: Layer = "fused") -> dict[str, Floats]:
        """By system, with a value for each step of the labels."""
        evidence = self.evidence
        own = {SCORED: getattr(self.analysis.curves, layer)}
        own["motion"] = smoothed(evidence.motion, _BASELINE_SMOOTHING_SECONDS)
        own["loudness"] = evidence.heard and smoothed(
            evidence.level_db, _BASELINE_SMOOTHING_SECONDS
        )
        curves = {name: self.at_labels(c, layer) for name, c in own.items() if c is not None}
        return curves | _blind_baselines(self.video, layer)


@dataclass(frozen=True)
class Given:
    """Another system's curve, which is spread evenly over the labels."""

    video: Labelled
    scores: Floats

    def curves(self, layer: Layer = "fused") -> dict[str, Floats]:
        steps = self.video.ratings[layer].shape[1]
        scored = sampled(self.scores, (np.arange(steps) + 0.5) / steps, len(self.scores))
        return {SCORED: scored} | _blind_baselines(self.video, layer)


def candidates(
    videos: list[Labelled], settings: EvaluationSettings, report: Report, progress: Progress
) -> Iterator[Analysed | Given]:
    if not settings.scores:
        report.missing += [f"{video.name}: no video" for video in videos if not video.path]
        yield from analysed(videos, settings, progress)
        return
    files = NamedFiles(
        {
            path: [path.relative_to(settings.scores).with_suffix("").as_posix().casefold()]
            for path in files_below(settings.scores, _SCORE_SUFFIXES)
        }
    )
    for video in videos:
        name = video.name.casefold()
        names = name, name.removesuffix(video.path.suffix.casefold() if video.path else "")
        if path := files.find(*names):
            yield Given(video, read_scores(path))
        else:
            report.missing.append(f"{video.name}: no scores")
    if not report.items():
        raise SkimreelError(f"{settings.scores}: no file in it is named for one of the videos")


def analysed(
    videos: list[Labelled], settings: EvaluationSettings, progress: Progress
) -> Iterator[Analysed]:
    model, present = Model.load(settings.model), found(videos)
    for done, (labelled, path) in enumerate(present):
        progress("Analysing", done, len(present))
        video, subtitles = probe(path, audio_track=settings.audio_track), sidecars(path)
        perceived = cache.perceived(video, model, settings)
        evidence = evidence_of(perceived, subtitles, model)
        analysis = analysis_of(video, evidence, perceived.ending, model, settings)
        if settings.query:
            analysis = with_query(analysis, settings.query, settings)
        yield Analysed(labelled, analysis, evidence)


def with_query(analysis: Analysis, text: str, settings: EvaluationSettings) -> Analysis:
    return steered(analysis, text, load_xclip(settings.xclip, settings.device).embed_text(text))


def add_threshold_curves(report: Report, system: str, is_chosen: Flags, scores: Floats) -> None:
    false_rate, recall, precision = threshold_curves(is_chosen, scores)
    report.add_curve(
        ("false positive rate", "recall"), system, np.r_[0, false_rate], np.r_[0, recall]
    )
    report.add_curve(("recall", "precision"), system, recall, precision)


def _blind_baselines(video: Labelled, layer: Layer) -> dict[str, Floats]:
    steps = video.ratings[layer].shape[1]
    rng = np.random.default_rng(zlib.crc32(video.name.encode(errors="replace")))
    draws = np.asarray(rng.random(steps))
    blocks = np.arange(steps) // round(_RANDOM_STEP_SECONDS * video.rate)
    return {"random": draws[blocks], "position": centrality(steps)}
