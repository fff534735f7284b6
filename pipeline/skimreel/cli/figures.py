"""Printing an evaluation."""

from typing import TYPE_CHECKING

from skimreel.cli.terminal import say, show_table

if TYPE_CHECKING:
    from skimreel.evaluation.report import Report

_MOST_ITEMS_SHOWN = 60


def show_figures(report: "Report") -> None:
    items = report.items()
    if not items:
        return
    if len(items) <= _MOST_ITEMS_SHOWN:
        metrics = list(dict.fromkeys(metric for figures in items.values() for metric in figures))
        rows = (
            [item, *(f"{f[m]:.3f}" if m in f else "" for m in metrics)] for item, f in items.items()
        )
        show_table(["", *metrics], rows)
        say("")
    show_table(
        ["overall", "system", "mean", "95% interval"],
        (
            [
                metric,
                system,
                f"{value:.3f}",
                "{:.3f} to {:.3f}".format(*interval) if interval else "",
            ]
            for metric, system, value, interval in report.figures()
        ),
    )
    for line in report.missing:
        say(f"Not scored: {line}")
