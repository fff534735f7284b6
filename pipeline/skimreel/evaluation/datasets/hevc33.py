"""hevc33 (Xu et al., 2017): the gaze of 32 viewers on 33 clips."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.evaluation import matlab
from skimreel.evaluation.fixations import Fixations
from skimreel.evaluation.looking import View, evaluate_gaze
from skimreel.evaluation.maps import MapSource
from skimreel.evaluation.options import EvaluationSettings, Part, part_of
from skimreel.evaluation.report import SCORED, Report
from skimreel.folders import find_below
from skimreel.media.probe import probe, scan_length
from skimreel.media.windows import read_windows
from skimreel.progress import Progress
from skimreel.saliency.motion import pixel_changes
from skimreel.scaling import resized

_SECONDS_APART = 0.5
_FEWEST_FIXATIONS = 4
_MOTION_SIZE = (128, 72)


@dataclass(frozen=True)
class Clip:
    path: Path
    fixations: Fixations
    onsets: Floats
    ends: Floats

    def at(self, seconds: float, reach: float = 0) -> Fixations:
        is_held = (self.onsets <= seconds + reach) & (self.ends > seconds - reach)
        return self.fixations[is_held].inside()


def read(root: Path, part: Part | None) -> list[Clip]:
    clips = []
    with matlab.group(find_below(root, "video_database.mat"), "video_database") as database:
        names = [Path(name).stem for name in matlab.texts(database, "video_names_list")]
        sizes = database["videos_info/size"][:].T
        viewers, videos, onsets_ms, lengths_ms, x, y = database["fixdata"][:]
        for path in sorted(find_below(root, "videos").glob("*.avi")):
            place = names.index(path.stem.replace(" ", ""))
            own = (videos == place + 1) & np.isfinite(x + y)
            fixations = Fixations(np.c_[x, y][own] / sizes[place], viewers[own].astype(int))
            onsets = onsets_ms[own] / 1000
            clips.append(Clip(path, fixations, onsets, onsets + lengths_ms[own] / 1000))
    return part_of(clips, [not place % 3 for place in range(len(clips))], part)


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    clips, source = read(root, settings.part), MapSource(settings, "gaze")

    def views() -> Iterator[tuple[str, Iterator[View]]]:
        for done, clip in enumerate(clips):
            progress("Scoring", done, len(clips))
            yield clip.path.stem, _views(clip, source)

    return evaluate_gaze(
        {clip.path.stem: clip.fixations.inside().points for clip in clips}, views()
    )


def _views(clip: Clip, source: MapSource) -> Iterator[View]:
    video, rate = probe(clip.path), source.networks.tick_rate
    step = max(round(rate * _SECONDS_APART), 1)
    ticks = [
        tick
        for tick in range(step, int(scan_length(video) * rate), step)
        if len(clip.at(tick / rate).points) >= _FEWEST_FIXATIONS
    ]
    pairs = read_windows(video, ticks, 2, rate, _MOTION_SIZE)
    for tick, scored, pair in zip(ticks, source.of_video(video, ticks), pairs, strict=True):
        motion = resized(pixel_changes(pair)[0] + 0.1, (9, 16))
        yield View(video.displayed_size, clip.at(tick / rate), {SCORED: scored, "motion": motion})
