"""The figures of docs/maps.md.

    python tools/check_maps.py --ecssd ROOT --hevc33 ROOT --time PICTURE [--part dev]

Scores each method and its parts on ECSSD, times them at 400 x 300, and counts the fixations that
the 9:16 crop holds on hevc33.
"""

import argparse
import timeit
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import skimreel
from skimreel import plugins
from skimreel.evaluation.datasets import hevc33, objects
from skimreel.export.framing import Framing
from skimreel.maps.mapper import Mapper, within_border
from skimreel.maps.methods import deep_shallow, multiview
from skimreel.maps.networks import Networks
from skimreel.maps.options import METHODS
from skimreel.media.borders import inside_border
from skimreel.media.photos import read_photo
from skimreel.media.probe import probe
from skimreel.model import Model
from skimreel.progress import unwatched
from skimreel.scaling import resized_picture
from skimreel.summary.reframing import crop_path, eased

NETWORKS = Networks(Model.load())
MAPPERS = {name: Mapper(name, NETWORKS) for name in plugins.names_in(METHODS)}


def all_maps(item):
    picture = read_photo(item.picture)
    stages = deep_shallow.stages(picture[inside_border(picture)], NETWORKS)
    parts = {name: lambda _, found=found: found for name, found in stages.items()}
    parts |= {view: partial(multiview.saliency, views=[view]) for view in multiview.VIEW_COSTS}
    maps = {name: within_border(part, picture) for name, part in parts.items()}
    return maps | {
        name: each.of_picture(picture) for name, each in MAPPERS.items() if name not in maps
    }


def best_left(x, extent):
    """The middle one of the places where a crop holds the most of these fixations."""
    lefts = np.linspace(0, 1 - extent, 500)
    held = ((lefts[:, None] <= x) & (x < lefts[:, None] + extent)).sum(axis=1)
    best = lefts[held == held.max()]
    return best[len(best) // 2]


def held_shares(clip):
    analysis, video = skimreel.analyze(clip.path, length="100%"), probe(clip.path)
    framing = Framing(analysis, video, Fraction(9, 16), NETWORKS, unwatched, with_keyframes=False)
    width, times = video.displayed_size[0], np.arange(0, analysis.source.duration, 0.25)
    extent, samples = framing.size[0] / width, [clip.at(seconds) for seconds in times]
    points = [sample.points[:, 0] for sample in samples]
    profiles = np.array([np.histogram(x, 72, (0, 1))[0] + 1e-3 for x in points])
    known = crop_path(profiles, 0.25, extent)
    paths = {
        "ours": [framing.box_at(seconds)[0] / width for seconds in times],
        "in the centre": [(1 - extent) / 2] * len(times),
        "our planner, given the fixations": [eased(known, times, seconds) for seconds in times],
        "jumping to the other viewers' fixations": [
            np.array([best_left(x[sample.viewers != viewer], extent) for viewer in sample.viewers])
            for x, sample in zip(points, samples, strict=True)
        ],
        "jumping to the scored fixations": [best_left(x, extent) for x in points],
    }
    return {
        name: np.concatenate(
            [(left <= x) & (x < left + extent) for x, left in zip(points, path, strict=True)]
        ).mean()
        for name, path in paths.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ecssd", type=Path)
    parser.add_argument("--hevc33", type=Path)
    parser.add_argument("--part", default="test")
    parser.add_argument("--time", type=Path, metavar="PICTURE", help="time the methods on this")
    arguments = parser.parse_args()
    if arguments.ecssd:
        report = objects.scored(objects.read(arguments.ecssd, arguments.part), all_maps, unwatched)
        for figure in report.figures():
            print(f"{figure.name}: {figure.value:.3f}")
    if arguments.hevc33:
        shares = [held_shares(clip) for clip in hevc33.read(arguments.hevc33, arguments.part)]
        means = {name: np.mean([each[name] for each in shares]) for name in shares[0]}
        for name, share in means.items():
            print(f"{name}: {share:.1%}, {share / means['in the centre']:.2f} times the centre")
    if arguments.time:
        picture = resized_picture(read_photo(arguments.time), (400, 300))
        for name in MAPPERS:
            runs = timeit.repeat(
                lambda n=name: skimreel.saliency_map(picture, method=n), number=1, repeat=21
            )
            print(f"{name}: {1000 * np.median(runs):.1f} ms")


if __name__ == "__main__":
    main()
