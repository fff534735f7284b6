"""Score skimreel, or another system, against people's labels."""

import argparse
from typing import Any

import skimreel
from skimreel import plugins
from skimreel.cli.arguments import add_options, describe
from skimreel.cli.figures import show_figures
from skimreel.cli.terminal import progress_bar
from skimreel.evaluation.options import DATASETS, EvaluationOutputs, EvaluationSettings


def configure(parser: argparse.ArgumentParser) -> None:
    describe(
        parser,
        _run,
        "DATASET ROOT [options]",
        "skimreel evaluate spans labelled --json figures.json --plot roc.png",
        "skimreel evaluate cognimuse labels --videos films --config timing.toml",
        "skimreel evaluate objects ecssd --scores their_maps",
    )
    parser.add_argument("dataset", metavar="DATASET", help=", ".join(plugins.names_in(DATASETS)))
    parser.add_argument("root", metavar="ROOT", help="its folder, laid out as it was published")
    options = EvaluationSettings.options()
    unused = {name for name, option in options.items() if option.group == "selection"} - {"query"}
    add_options(parser, EvaluationOutputs, EvaluationSettings, without={*unused, "rendering"})


def _run(dataset: str, root: str, **options: Any) -> None:
    with progress_bar() as progress:
        report = skimreel.evaluate(dataset, root, progress=progress, **options)
    show_figures(report)
