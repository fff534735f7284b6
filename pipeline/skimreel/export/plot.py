"""A plot of the five curves, with the events and the chosen spans."""

import io
import warnings

import numpy as np

from skimreel.export.text import one_line
from skimreel.records import CURVE_RATE, LAYERS, Analysis
from skimreel.times import clock

_COLOURS = ("#d9822b", "#2b8fd9", "#2aa08c", "#9467d6", "#39414f")
_CHOSEN_COLOUR = "#f2c230"
_MOST_POINTS = 1500


def plot(analysis: Analysis, image_format: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 6))
    figure.subplots_adjust(left=0.06, right=0.985, top=0.93, bottom=0.06, hspace=0.15)
    rows = figure.subplots(len(LAYERS), sharex=True)
    chosen = [(span.start, span.seconds) for span in analysis.summary]
    for axes, layer, colour in zip(rows, LAYERS, _COLOURS, strict=True):
        axes.broken_barh(chosen, (0, 1), color=_CHOSEN_COLOUR, alpha=0.3, linewidth=0)
        if (curve := getattr(analysis.curves, layer)) is None:
            axes.text(0.5, 0.5, "no sound", ha="center", va="center", transform=axes.transAxes)
        else:
            starts = np.arange(0, len(curve), len(curve) // _MOST_POINTS + 1)
            peaks = np.maximum.reduceat(curve, starts)
            axes.fill_between(starts / CURVE_RATE, peaks, color=colour, alpha=0.8, linewidth=0)
        axes.set(ylim=(0, 1), yticks=[], ylabel=layer, xlim=(0, analysis.source.duration))
        axes.spines[["top", "right"]].set_visible(False)
    events = [(event.start, event.seconds) for event in analysis.events]
    rows[-1].broken_barh(events, (0.93, 0.07), color="#d6455d", linewidth=0)
    rows[-1].xaxis.set_major_formatter(lambda seconds, _: clock(seconds))
    title = f"{one_line(analysis.source.name)}   (yellow: the reel; red: events)"
    rows[0].set_title(title, loc="left", parse_math=False)
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        figure.savefig(image, format=image_format)
    return image.getvalue()
