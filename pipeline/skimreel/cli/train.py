"""Train a model from a recipe."""

import argparse
from pathlib import Path

from skimreel.cli.terminal import say
from skimreel.errors import SkimreelError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    parser.add_argument("--data", type=Path, required=True, metavar="ROOT", help="the data sets")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the model file")
    parser.add_argument(
        "--work",
        type=Path,
        metavar="DIR",
        help="for examples and checkpoints (default: MODEL.work)",
    )
    parser.add_argument("--force", action="store_true", help="replace the model if it exists")
    parser.set_defaults(run=_run)


def _run(recipe: Path, data: Path, out: Path, work: Path | None, force: bool) -> None:
    import logging

    try:
        from skimreel.training.train import train
    except ModuleNotFoundError as error:
        raise SkimreelError(
            f'training needs {error.name}; in the source folder, run: pip install ".[train]"'
        ) from error
    logging.basicConfig(format="%(message)s")
    logging.getLogger("skimreel").setLevel(logging.INFO)
    train(recipe, data=data, out=out, work=work or Path(f"{out}.work"), force=force)
    say(f"Wrote {out}")
