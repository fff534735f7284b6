"""The plot of the curves, as PNG."""

from pathlib import Path

from skimreel.export.plot import plot_png
from skimreel.records import Analysis


def render(analysis: Analysis, video: Path) -> bytes:
    return plot_png(analysis)
