"""The one expensive step: from a video to its Analysis."""

import warnings

from skimreel.errors import SkimreelWarning
from skimreel.media.probe import fingerprint
from skimreel.media.read import Packets
from skimreel.media.subtitles import sidecar_lines
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.perception import perceive
from skimreel.progress import Progress
from skimreel.records import Analysis, Provenance, Source
from skimreel.saliency.curves import make_curves
from skimreel.saliency.scenes import find_scenes
from skimreel.saliency.series import packed
from skimreel.saliency.tags import find_speech, find_tags
from skimreel.settings import Settings
from skimreel.summary.events import find_events
from skimreel.version import __version__


def analyze_video(
    video: Video, model: Model, settings: Settings, progress: Progress, *, on_gpu: bool
) -> Analysis:
    """Everything but the summary and the key frames, which are cheap to choose again."""
    sidecar = sidecar_lines(video.path)
    seen, heard, shots, ending = perceive(video, model, settings, progress, on_gpu=on_gpu)
    duration, manifest, clip = ending.duration, model.manifest, model.manifest.clip
    if ending.damage:
        message = f"{video.path}: {'; '.join(ending.damage)}. What could be decoded was used"
        warnings.warn(message, SkimreelWarning, stacklevel=4)

    lines = [line for line in sidecar or ending.subtitles if line.start < duration]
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
        entry_points=_entry_points(ending.packets, duration),
        curves=curves,
        embeddings=packed(seen.embedding, 1 / clip.seconds),
        sharpness=packed(seen.sharpness.reshape(-1, 1), clip.frame_rate),
    )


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


def _entry_points(packets: Packets, duration: float) -> list[float]:
    """There are none where most frames are key frames: then any start is as good as another."""
    key_frame_seconds = packets.seconds[packets.is_key].tolist()
    inside = [round(seconds, 4) for seconds in key_frame_seconds if 0 <= seconds < duration]
    return inside if len(inside) < 4 * duration else []
