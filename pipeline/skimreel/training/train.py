"""From a recipe and its data to a model file."""

from pathlib import Path

from skimreel.evaluation.report import Report
from skimreel.extras import needing
from skimreel.model import Model
from skimreel.options import PathLike
from skimreel.outputs import check_targets, write_whole
from skimreel.training.recipe import AnyRecipe, FinetuneRecipe, NetworkRecipe, read_recipe


def train(
    recipe: PathLike,
    *,
    data: PathLike,
    out: PathLike,
    work: PathLike | None = None,
    force: bool = False,
) -> Report:
    """Write the model, and its figures on held-out data as `<out>.json`.

    Examples and checkpoints stay in `work`, where a rerun finds them.
    """
    plan, out = read_recipe(Path(recipe)), Path(out)
    figures = Path(f"{out}.json")
    check_targets(
        [out, figures], [Path(recipe), *filter(None, [getattr(plan, "base", None)])], force=force
    )
    with needing("train"):
        trained = _trained(plan, Path(data), Path(work or f"{out}.work"))
    if not trained:
        return Report()
    model, report = trained
    write_whole(out, model.to_bytes(), force=force)
    if report.items():
        report.heading = {"model": model.digest}
        write_whole(figures, report.as_json(), force=force)
    return report


def _trained(recipe: AnyRecipe, data: Path, work: Path) -> tuple[Model, Report] | None:
    """Imported late, because fine-tuning needs no torch."""
    if isinstance(recipe, FinetuneRecipe):
        from skimreel.training.finetune import finetune

        return finetune(recipe, data)
    if isinstance(recipe, NetworkRecipe):
        from skimreel.training.papers.train import train_network

        return train_network(recipe, data, work)
    from skimreel.training.default import train_default

    return train_default(recipe, data, work)
