"""A user's own videos, each with a table of its highlights or an analysis edited in the report."""

from collections import Counter
from pathlib import Path

import numpy as np

from skimreel.analysis import saved_analysis
from skimreel.errors import SkimreelError
from skimreel.evaluation.curves import Analysed, add_threshold_curves, candidates
from skimreel.evaluation.labelled import Labelled
from skimreel.evaluation.metrics.ranking import auc
from skimreel.evaluation.metrics.skims import event_scores, skim
from skimreel.evaluation.options import EvaluationSettings
from skimreel.evaluation.report import SCORED, Report
from skimreel.evaluation.sheets import joined, read_spans
from skimreel.folders import VIDEO_SUFFIXES, files_below
from skimreel.media.probe import probe, scan_length
from skimreel.progress import Progress
from skimreel.records import CURVE_RATE, Span
from skimreel.saliency.series import curve_length, curve_slice, runs

_ENDINGS = ("csv", "tsv", "edited.json", "json")
_EVENTFUL_SHARE = 0.2  # for a curve that comes without events


def read(root: Path, settings: EvaluationSettings) -> list[Labelled]:
    """A video without labels has no ratings."""
    if settings.scores and settings.scores.resolve() == root.resolve():
        raise SkimreelError(f"{root}: the scores need a folder other than that of the labels")
    folder, videos = settings.videos or root, []
    files = {
        str(p.relative_to(root)).casefold(): p for p in files_below(root, (".csv", ".tsv", ".json"))
    }
    paths = list(files_below(folder, VIDEO_SUFFIXES))
    stems = Counter(path.with_suffix("") for path in paths)
    for path in paths:
        stem = path.with_suffix("")
        # film.csv would not say whether it means film.mp4 or film.mov.
        bases = [path, stem] if stems[stem] == 1 else [path]
        names = (f"{base.relative_to(folder)}.{e}".casefold() for e in _ENDINGS for base in bases)
        name = path.relative_to(folder).as_posix()
        labels = next(filter(None, map(files.get, names)), None)
        videos.append(
            _labelled(name, path, labels) if labels else Labelled(name, path, {}, CURVE_RATE)
        )
    if not any(video.ratings for video in videos):
        raise SkimreelError(f"{root}: no video in it has labels, such as film.mp4.csv for film.mp4")
    return videos


def _labelled(name: str, path: Path, labels: Path) -> Labelled:
    if labels.suffix.lower() == ".json":
        analysis = saved_analysis(labels, path)
        duration, spans = analysis.source.duration, joined(analysis.summary)
    else:
        video = probe(path)
        duration = scan_length(video)
        spans = read_spans(labels, duration, video.frame_rate)
    chosen = np.zeros((1, curve_length(duration)))
    for span in spans:
        chosen[0, curve_slice(span)] = 1
    return Labelled(name, path, {"fused": chosen}, CURVE_RATE, spans=tuple(spans))


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    report, videos = Report(), read(root, settings)
    report.missing += [f"{video.name}: no labels" for video in videos if not video.ratings]
    for candidate in candidates([v for v in videos if v.ratings], settings, report, progress):
        video = candidate.video
        is_chosen = video.ratings["fused"][0] > 0
        for system, scores in candidate.curves().items():
            found = runs(skim(scores, _EVENTFUL_SHARE)) / CURVE_RATE
            events = [Span(start=start, end=end) for start, end in found]
            if system == SCORED and isinstance(candidate, Analysed):
                events = list(candidate.analysis.events)
            precision, recall, f = event_scores(video.spans, events)
            figures = {
                "auc": auc(is_chosen, scores),
                "precision": precision,
                "recall": recall,
                "f": f,
            }
            report.add(video.name, system, figures)
            add_threshold_curves(report, system, is_chosen, scores)
    return report
