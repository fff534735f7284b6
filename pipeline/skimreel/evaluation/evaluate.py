"""Running a corpus's protocol, and saving its figures."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from skimreel import plugins
from skimreel.analysis import resolved
from skimreel.errors import SkimreelError, UsageError
from skimreel.evaluation.options import DATASETS, EvaluationOutputs, EvaluationSettings
from skimreel.evaluation.report import Report
from skimreel.extras import needing, require
from skimreel.model import Model
from skimreel.options import PathLike
from skimreel.outputs import check_ending, check_targets, write_whole
from skimreel.progress import Progress, unwatched


def evaluate(
    dataset: str,
    root: PathLike,
    *,
    config: PathLike | None = None,
    progress: Progress = unwatched,
    **options: Any,
) -> Report:
    """Score skimreel, or another system, on a corpus. The options are the command line's."""
    outputs, options = EvaluationOutputs.split(options)
    settings, root = resolved(EvaluationSettings.gather(config, options)), Path(root)
    protocol = plugins.load(DATASETS, dataset).evaluate
    if not root.is_dir():
        raise SkimreelError(f"{root}: there is no such folder")
    heading: dict[str, object] = {
        "dataset": dataset.lower(),
        "folder": root.resolve().name,
        "model": Model.load(settings.model).digest,
        "settings": settings.recorded("analysis") | settings.recorded("evaluation"),
        "query": settings.query,
    }
    inputs = [Path(each) for each in (config, settings.model) if each]
    earlier = _same_evaluation(outputs.json_, heading)
    replaces = outputs.force or bool(earlier)
    replaces_plot = outputs.force or earlier.get("plot") == str(outputs.plot)
    check_targets([outputs.json_] if outputs.json_ else [], inputs, force=replaces)
    if outputs.plot:
        if dataset.lower() == "esc50":
            raise UsageError("plot: esc50 has no curve to draw")
        require("evaluate", "matplotlib")
        check_targets([check_ending(outputs.plot, (".png", ".svg"))], inputs, force=replaces_plot)

    with needing("evaluate"):
        report: Report = protocol(root, settings, progress)
    if not report.items():
        raise SkimreelError(f"{root}: nothing in it could be scored; {'; '.join(report.missing)}")
    report.heading = heading | {"plot": outputs.plot and str(outputs.plot)}
    if outputs.json_:
        write_whole(outputs.json_, report.as_json(), force=replaces)
    if outputs.plot:
        write_whole(
            outputs.plot, report.as_plot(outputs.plot.suffix[1:].lower()), force=replaces_plot
        )
    return report


def _same_evaluation(path: Path | None, heading: dict[str, Any]) -> dict[str, Any]:
    """The saved figures, if they are of this evaluation: replacing those loses nothing."""
    with suppress(OSError, ValueError, AttributeError):
        if path and heading.items() <= (saved := json.loads(path.read_bytes())).items():
            return saved
    return {}
