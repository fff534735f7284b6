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
from skimreel.maps.scaling import resized_picture
from skimreel.media.photos import read_photo
from skimreel.media.probe import probe
from skimreel.model import Model
from skimreel.progress import unwatched
from skimreel.summary.reframing import crop_path, eased

NETWORKS = Networks(Model.load())
MAPPERS = {name: Mapper(name, NETWORKS) for name in plugins.names_in(METHODS)}


def all_maps(item):
    picture = read_photo(item.picture)
    parts = {
        **{
            name: lambda p, n=name: deep_shallow.stages(p, NETWORKS)[n]
            for name in ("deep", "shallow")
        },
        **{view: partial(multiview.saliency, views=[view]) for view in multiview.VIEW_COSTS},
    }
    maps = {name: mapper.of_picture(picture) for name, mapper in MAPPERS.items()}
    return maps | {name: within_border(part, picture) for name, part in parts.items()}


def held_shares(clip):
    """Of the fixations: inside our crop, one in the centre, our planner's if it knew the
    fixations, and one that jumps to the best place at every sample."""
    analysis, video = skimreel.analyze(clip.path, length="100%"), probe(clip.path)
    framing = Framing(analysis, video, Fraction(9, 16), NETWORKS, unwatched, with_keyframes=False)
    width, times = video.displayed_size[0], np.arange(0, analysis.source.duration, 0.25)
    extent, points = framing.size[0] / width, [clip.at(seconds).points[:, 0] for seconds in times]
    known = crop_path(
        np.array([np.histogram(x, 72, (0, 1))[0] + 1e-3 for x in points]), 0.25, extent
    )
    paths = (
        [framing.box_at(seconds)[0] / width for seconds in times],
        [(1 - extent) / 2] * len(times),
        [eased(known, times, seconds) for seconds in times],
    )
    paths += (
        [
            max(x, key=lambda left: ((left <= x) & (x < left + extent)).sum(), default=0)
            for x in points
        ],
    )
    return [
        np.concatenate(
            [(left <= x) & (x < left + extent) for x, left in zip(points, path, strict=True)]
        ).mean()
        for path in paths
    ]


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
        ours, centre, knowing, bound = np.mean(shares, axis=0)
        print(f"fixations held: {ours:.1%}, against {centre:.1%}: {ours / centre:.2f} times")
        print(f"knowing the fixations: {knowing:.1%}; jumping to them too: {bound:.1%}")
    if arguments.time:
        picture = resized_picture(read_photo(arguments.time), (400, 300))
        for name in MAPPERS:
            runs = timeit.repeat(
                lambda n=name: skimreel.saliency_map(picture, method=n), number=1, repeat=21
            )
            print(f"{name}: {1000 * np.median(runs):.1f} ms")


if __name__ == "__main__":
    main()
