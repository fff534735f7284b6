"""Train or fine-tune a model from a recipe."""

import argparse
from pathlib import Path
from typing import Any

import skimreel
from skimreel.cli.arguments import describe
from skimreel.cli.figures import show_figures
from skimreel.cli.terminal import say


def configure(parser: argparse.ArgumentParser) -> None:
    describe(
        parser,
        _run,
        "RECIPE.toml --data ROOT --out MODEL",
        "skimreel train configs/train/finetune.toml --data labelled --out mine.skimreel",
    )
    parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    parser.add_argument("--data", required=True, metavar="ROOT", help="the labelled data")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the model file")
    parser.add_argument("--work", metavar="DIR", help="for checkpoints (default: MODEL.work)")
    parser.add_argument("--force", action="store_true", help="replace the model if it exists")


def _run(recipe: Path, out: Path, **options: Any) -> None:
    import logging

    logging.basicConfig(format="%(message)s")
    logging.getLogger("skimreel").setLevel(logging.INFO)
    report = skimreel.train(recipe, out=out, **options)
    show_figures(report)
    metrics = report.metrics
    if name := next((name for name in ("rho", "auc") if f"{name}_default" in metrics), None):
        own, default = metrics[name], metrics[f"{name}_default"]
        verdict = "beats" if round(own, 3) > round(default, 3) else "does not beat"
        say(f"On held-out videos it {verdict} the default: {name} {own:.3f} against {default:.3f}.")
    if out.exists():
        say(f"Wrote {out}")
