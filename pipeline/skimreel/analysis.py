"""The one expensive step: from a video to its Analysis."""

import math
import warnings

from skimreel.errors import SkimreelWarning
from skimreel.media.probe import fingerprint
from skimreel.media.read import Clip, Ending, SoundBlock, Thumbnails, read
from skimreel.media.subtitles import sidecar_lines
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.progress import Progress
from skimreel.records import Analysis, Provenance, Source
from skimreel.saliency.curves import make_curves
from skimreel.saliency.listening import Heard, Listener
from skimreel.saliency.scenes import find_scenes
from skimreel.saliency.series import packed
from skimreel.saliency.shots import ShotFinder
from skimreel.saliency.tags import find_speech, find_tags
from skimreel.saliency.watching import Seen, Watcher
from skimreel.settings import Settings
from skimreel.summary.events import find_events
from skimreel.threads import in_background
from skimreel.version import __version__

_ITEMS_AHEAD = 24


def analyze_video(video: Video, model: Model, settings: Settings, progress: Progress) -> Analysis:
    """Everything but the summary and the key frames, which are cheap to choose again."""
    sidecar = sidecar_lines(video.path)
    seen, heard, shot_finder, ending = _perceive(video, model, progress)
    duration, manifest, clip = round(ending.duration, 6), model.manifest, model.manifest.clip
    if ending.damage:
        message = f"{video.path}: {'; '.join(ending.damage)}. What could be decoded was used"
        warnings.warn(message, SkimreelWarning, stacklevel=4)

    lines = [line for line in sidecar or ending.subtitles if line.start < duration]
    shots = shot_finder.finish(duration)
    curves = make_curves(seen, heard, lines, shots, manifest, settings)
    tags = find_tags(seen, heard, manifest, duration)
    return Analysis(
        source=_source(video, duration, ending.damage),
        made_by=Provenance(
            version=__version__, model=model.digest(), settings=settings.recorded("analysis")
        ),
        summary=[],
        events=find_events(curves, shots, tags, lines),
        keyframes=[],
        scenes=find_scenes(shots, seen.embedding, clip.seconds),
        shots=shots,
        speech=find_speech(heard, duration),
        subtitles=lines,
        tags=tags,
        entry_points=_entry_points(ending.key_frame_seconds, duration),
        curves=curves,
        embeddings=packed(seen.embedding, 1 / clip.seconds),
        sharpness=packed(seen.sharpness.reshape(-1, 1), clip.frame_rate),
    )


def _perceive(
    video: Video, model: Model, progress: Progress
) -> tuple[Seen, Heard | None, ShotFinder, Ending]:
    clip = model.manifest.clip
    with in_background(read(video, clip), ahead=_ITEMS_AHEAD) as items:
        watcher = Watcher(model.visual_graph, clip)
        listener = Listener(model.audio_graph, len(model.manifest.sounds))
        shot_finder = ShotFinder()
        done_seconds = 0.0
        for item in items:
            match item:
                case Clip(frames, middle):
                    watcher.add(frames, middle)
                    done_seconds += clip.seconds
                    progress("Analysing", done_seconds, video.header_seconds)
                case SoundBlock(first_second, samples):
                    listener.add(first_second, samples)
                case Thumbnails(seconds, frames):
                    shot_finder.add(seconds, frames)
                case Ending():
                    ending = item
    return watcher.finish(), listener.finish(math.ceil(ending.duration)), shot_finder, ending


def _source(video: Video, duration: float, damage: list[str]) -> Source:
    width, height = video.displayed_size
    return Source(
        name=video.name,
        duration=duration,
        width=width,
        height=height,
        frame_rate=str(video.frame_rate),
        start_timecode=video.start_timecode,
        audio_track=video.audio.number if video.audio else None,
        fingerprint=fingerprint(video.path),
        damage=damage,
    )


def _entry_points(key_frame_seconds: list[float], duration: float) -> list[float]:
    """None where most frames are key frames: then any start is as good as another."""
    inside = [round(seconds, 4) for seconds in key_frame_seconds if 0 <= seconds < duration]
    return inside if len(inside) < 4 * duration else []
