"""Pictures with a mask of their salient objects, as in ECSSD (Shi et al., 2016)."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError
from skimreel.evaluation.maps import MapSource
from skimreel.evaluation.masks import Masked, masked_pictures, read_mask
from skimreel.evaluation.metrics.objects import mean_absolute_error, s_measure, threshold_curves
from skimreel.evaluation.options import EvaluationSettings, Part, part_of
from skimreel.evaluation.report import SCORED, Report
from skimreel.maps.options import PICTURE_METHOD
from skimreel.progress import Progress
from skimreel.scaling import resized, stretched

_DEV_PICTURES = 200


def read(root: Path, part: Part | None, maps: Path | None = None) -> list[Masked]:
    items = masked_pictures(root, maps)
    if part == "test" and len(items) <= _DEV_PICTURES:
        raise SkimreelError(f"{root}: a test part needs more than {_DEV_PICTURES} masks")
    return part_of(items, [place >= _DEV_PICTURES for place in range(len(items))], part or "all")


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    items, source = read(root, settings.part, settings.scores), MapSource(settings, PICTURE_METHOD)

    def maps_of(item: Masked) -> dict[str, Floats]:
        return {SCORED: source.of_picture(item.picture or item.mask, item.file_names)}

    usable = [item for item in items if item.picture or settings.scores]
    if not usable:
        raise SkimreelError(f"{root}: no picture in it is named for a mask such as {items[0].mask}")
    report = scored(usable, maps_of, progress)
    report.missing += [f"{i.name}: no picture" for i in items if not (i.picture or settings.scores)]
    return report


def scored(
    items: list[Masked], maps_of: Callable[[Masked], dict[str, Floats]], progress: Progress
) -> Report:
    """Each map is first stretched to the full range, as the field's usual tools do."""
    report, rng, f_curves = Report(), np.random.default_rng(0), defaultdict(list)
    for done, item in enumerate(items):
        progress("Scoring", done, len(items))
        mask = read_mask(item.mask)
        baselines = {"random": rng.random((12, 16)), "centre": np.outer(*[np.hanning(32)] * 2)}
        for system, values in (maps_of(item) | baselines).items():
            as_saved = np.round(resized(values, mask.shape) * 255) / 255
            saliency = stretched(as_saved) if np.ptp(as_saved) else as_saved
            precision, recall, f = threshold_curves(mask, saliency)
            f_curves[system].append(f)
            report.add_curve(("recall", "precision"), system, recall, precision)
            figures = {
                "mae": mean_absolute_error(mask, saliency),
                "s_measure": s_measure(mask, saliency),
            }
            report.add(item.name, system, figures)
    for system, curves in f_curves.items():
        best = np.mean(curves, axis=0).argmax()  # one threshold for all the pictures
        for item, f in zip(items, curves, strict=True):
            report.add(item.name, system, {"max_f": f[best]})
    return report
