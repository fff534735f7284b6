"""The plot of the curves, as SVG."""

from pathlib import Path

from skimreel.export.plot import plot_svg
from skimreel.records import Analysis


def render(analysis: Analysis, video: Path) -> bytes:
    return plot_svg(analysis)
