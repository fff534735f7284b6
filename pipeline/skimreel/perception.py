"""Watching and listening to a video, in one pass."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skimreel.graph import graph_of
from skimreel.media.hardware import with_gpu_decoding
from skimreel.media.skim.read import Ending, SoundBlock, read
from skimreel.media.skim.sampling import Clip
from skimreel.media.skim.shrinking import Thumbnails, read_thumbnails
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.progress import Progress
from skimreel.records import Span
from skimreel.saliency.listening import Heard, Listener
from skimreel.saliency.packets import estimated_cuts, with_estimated_motion
from skimreel.saliency.shots import Cut, ShotFinder, exact_cut
from skimreel.saliency.watching import Seen, Watcher
from skimreel.settings import Settings
from skimreel.threads import in_background
from skimreel.xclip.encoders import PICTURE_SIZE, load_xclip

_ITEMS_AHEAD = 24
_BATCH_SIZES = {"cpu": 4, "cuda": 16}
_WIDEST_CUT_SECONDS = 0.6  # frames further apart than this differ even without a cut


class Perceived(NamedTuple):
    seen: Seen
    heard: Heard | None
    shots: list[Span]
    dissolves: list[float]
    ending: Ending


def perceive(
    video: Video, model: Model, settings: Settings, progress: Progress, *, keeps_features: bool
) -> Perceived:
    clip, device = model.manifest.clip, settings.device
    source = with_gpu_decoding(video) if device == "cuda" else video
    embed = load_xclip(settings.xclip, device).embed_pictures if settings.semantic else None
    sizes = [clip.middle_size, PICTURE_SIZE] if embed else [clip.middle_size]
    with in_background(read(source, clip, sizes, fast=settings.fast), ahead=_ITEMS_AHEAD) as items:
        visual, batch_size = graph_of(model, "visual", device), _BATCH_SIZES[device]
        watcher = Watcher(
            visual,
            clip,
            batch_size,
            aspect=video.aspect,
            keeps_features=keeps_features,
            embed=embed,
        )
        listener = Listener(lambda: graph_of(model, "audio", device), keeps_features=keeps_features)
        shot_finder = ShotFinder(video.aspect)
        done_seconds = 0.0
        for item in items:
            match item:
                case Clip():
                    watcher.add(item)
                    done_seconds += clip.seconds
                    progress("Analysing", done_seconds, video.header_seconds)
                case SoundBlock(first_second, samples):
                    listener.add(first_second, samples)
                case Thumbnails(seconds, frames):
                    shot_finder.add(seconds, frames)
                case Ending():
                    ending = item

    seen, cuts = watcher.finish(), shot_finder.cuts()
    if settings.fast:
        seen = with_estimated_motion(seen, ending.packets)
        cuts = [cut for cut in cuts if cut.by - cut.after < _WIDEST_CUT_SECONDS]
        cuts = sorted(cuts + estimated_cuts(ending.packets))
    shots = shot_finder.shots(_pinned(video, cuts, ending), ending.duration)
    heard = listener.finish(math.ceil(ending.duration))
    return Perceived(seen, heard, shots, shot_finder.dissolves(shots), ending)


def _pinned(video: Video, cuts: list[Cut], ending: Ending) -> list[float]:
    """A cut may lie on a frame that was skipped. Only those frames are decoded again."""
    frames = np.sort(ending.packets.seconds)
    unsure = [cut for cut in cuts if np.ptp(np.searchsorted(frames, cut)) > 1]
    video = replace(video, is_seekable=ending.is_seekable)
    found = read_thumbnails(video, unsure) if unsure else ()
    exact = {
        cut: exact_cut(each.seconds, each.frames) for cut, each in zip(unsure, found, strict=True)
    }
    return [exact.get(cut, cut.by) for cut in cuts]
