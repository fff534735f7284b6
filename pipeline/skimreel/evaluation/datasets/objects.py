"""Pictures with a mask of their salient objects, as in ECSSD (Shi et al., 2016)."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError
from skimreel.evaluation.maps import MapSource
from skimreel.evaluation.metrics.objects import mean_absolute_error, s_measure, threshold_curves
from skimreel.evaluation.options import EvaluationSettings, Part, part_of
from skimreel.evaluation.report import SCORED, Report
from skimreel.folders import files_below
from skimreel.maps.options import PICTURE_METHOD
from skimreel.maps.scaling import resized, stretched
from skimreel.media.photos import PHOTO_SUFFIXES, read_photo
from skimreel.progress import Progress

_MASK_FOLDER = re.compile(r"mask|truth|annotation|label|(^|[\W_])gts?($|[\W_])", re.IGNORECASE)
_DEV_PICTURES = 200


def read(root: Path, part: Part | None) -> list[tuple[Path | None, Path]]:
    """Each mask, after its picture. Masks have a folder so named, or are PNGs beside JPEGs."""
    paths = list(files_below(root, PHOTO_SUFFIXES))
    masks = {path for path in paths if _MASK_FOLDER.search(str(path.parent.relative_to(root)))}
    masks = masks or {path for path in paths if path.suffix.lower() == ".png"}
    pictures = {path.stem: path for path in paths if path not in masks}
    pairs = [(pictures.get(mask.stem), mask) for mask in sorted(masks)]
    if not pairs:
        raise SkimreelError(f"{root}: it has no masks; they belong in a folder such as masks or gt")
    return part_of(pairs, [place >= _DEV_PICTURES for place in range(len(pairs))], part or "all")


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    pairs, source = read(root, settings.part), MapSource(settings, PICTURE_METHOD)
    usable = [(picture or mask, mask) for picture, mask in pairs if picture or settings.scores]
    report = scored(usable, lambda picture: {SCORED: source.of_picture(picture)}, progress)
    report.missing += [f"{m.stem}: no picture" for p, m in pairs if not (p or settings.scores)]
    return report


def scored(
    pairs: list[tuple[Path, Path]], maps_of: Callable[[Path], dict[str, Floats]], progress: Progress
) -> Report:
    """Each map is first stretched to the full range, as the field's usual tools do."""
    report, rng, f_curves = Report(), np.random.default_rng(0), defaultdict(list)
    for done, (picture, mask_path) in enumerate(pairs):
        progress("Scoring", done, len(pairs))
        levels = read_photo(mask_path)[..., 1]
        mask = levels > (128 if levels.max() > 1 else 0)
        baselines = {"random": rng.random((12, 16)), "centre": np.outer(*[np.hanning(32)] * 2)}
        for system, values in (maps_of(picture) | baselines).items():
            as_saved = np.round(resized(values, mask.shape) * 255) / 255
            saliency = stretched(as_saved) if np.ptp(as_saved) else as_saved
            precision, recall, f = threshold_curves(mask, saliency)
            f_curves[system].append(f)
            report.add_curve(("recall", "precision"), system, recall, precision)
            figures = {
                "mae": mean_absolute_error(mask, saliency),
                "s_measure": s_measure(mask, saliency),
            }
            report.add(mask_path.stem, system, figures)
    for system, curves in f_curves.items():
        best = np.mean(curves, axis=0).argmax()  # one threshold for all the pictures
        for (_, mask_path), f in zip(pairs, curves, strict=True):
            report.add(mask_path.stem, system, {"max_f": f[best]})
    return report
