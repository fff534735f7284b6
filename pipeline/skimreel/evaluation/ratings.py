"""The protocol that TVSum and SumMe share: rank correlation, and F1 of a 15% summary."""

from collections.abc import Callable

import numpy as np

from skimreel.arrays import Flags, Floats
from skimreel.evaluation.curves import Analysed, add_threshold_curves, candidates, with_query
from skimreel.evaluation.labelled import Labelled
from skimreel.evaluation.metrics.ranking import rho, tau
from skimreel.evaluation.metrics.skims import frame_scores, key_shots
from skimreel.evaluation.options import EvaluationSettings
from skimreel.evaluation.report import Report
from skimreel.progress import Progress

_SUMMARY_SHARE = 0.15
_SHOT_SECONDS = 2


def evaluate_ratings(
    videos: list[Labelled], settings: EvaluationSettings, progress: Progress, *, are_choices: bool
) -> Report:
    """Graded ratings are scored against each rater. Choices are scored against their mean, and
    for F1 against the nearest chooser."""
    report = Report()
    pool: Callable[[list[float]], float] = max if are_choices else lambda f: sum(f) / len(f)
    for candidate in candidates(videos, settings, report, progress):
        video, curves = candidate.video, candidate.curves()
        if isinstance(candidate, Analysed) and settings.semantic and video.title:
            by_title = with_query(candidate.analysis, video.title, settings)
            curves["title_query"] = candidate.at_labels(by_title.curves.fused)

        def summary(scores: Floats, video: Labelled = video) -> Flags:
            return key_shots(scores, round(_SHOT_SECONDS * video.rate), _SUMMARY_SHARE)

        def judged(scores: Floats, chosen: Flags, ratings: Floats, wanted: Flags) -> list[float]:
            reference = ratings.mean(axis=0, keepdims=True) if are_choices else ratings
            f1 = pool([frame_scores(each, chosen)[2] for each in wanted])
            return [rho(reference, scores), tau(reference, scores), f1]

        ratings, names = video.ratings["fused"], ("rho", "tau", "f1")
        wanted = ratings > 0 if are_choices else np.array([summary(row) for row in ratings])
        for system, scores in curves.items():
            figures = judged(scores, summary(scores), ratings, wanted)
            report.add(video.name, system, dict(zip(names, figures, strict=True)))
            add_threshold_curves(report, system, summary(ratings.mean(axis=0)), scores)
        if len(ratings) > 1:
            each = [
                judged(ratings[n], wanted[n], np.delete(ratings, n, 0), np.delete(wanted, n, 0))
                for n in range(len(ratings))
            ]
            report.add(video.name, "human", dict(zip(names, np.mean(each, axis=0), strict=True)))
    return report
