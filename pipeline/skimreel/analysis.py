"""From a video, or from what was perceived of it, to its Analysis."""

import warnings
from pathlib import Path
from typing import TypeVar

import numpy as np

from skimreel.errors import SkimreelError, SkimreelWarning
from skimreel.graph import working_device
from skimreel.media.probe import fingerprint
from skimreel.media.skim.read import Ending, Packets
from skimreel.media.subtitles import first_readable
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.options import PathLike
from skimreel.perception import Perceived, perceive
from skimreel.progress import Progress
from skimreel.records import Analysis, Provenance, Source
from skimreel.saliency.curves import make_curves
from skimreel.saliency.evidence import Evidence
from skimreel.saliency.scenes import find_scenes
from skimreel.saliency.series import packed
from skimreel.saliency.tags import find_speech, find_tags
from skimreel.settings import Settings
from skimreel.summary.events import find_events
from skimreel.version import __version__

_Settings = TypeVar("_Settings", bound=Settings)


def resolved(settings: _Settings) -> _Settings:
    """Checked against the model and the machine, and with all that they imply."""
    manifest = Model.load(settings.model).manifest
    manifest.check_labels(settings.prefer + settings.avoid)
    is_tuned_on_it = manifest.tuning and "meaning" in manifest.tuning.importance.weights
    semantic = bool(settings.semantic or settings.query or is_tuned_on_it)
    device = working_device(settings.device)
    return settings.model_copy(update={"semantic": semantic, "device": device})


def saved_analysis(saved: Analysis | PathLike, video: Path) -> Analysis:
    if isinstance(saved, Analysis):
        return check_is_of(saved, "the analysis", video)
    return check_is_of(Analysis.load(saved), saved, video)


def check_is_of(analysis: Analysis, name: PathLike, video: Path) -> Analysis:
    if analysis.source.fingerprint != fingerprint(video):
        raise SkimreelError(
            f"{name}: this is the analysis of another video ({analysis.source.name}),"
            f" not of {video}"
        )
    return analysis


def analysis_from(
    video: Video, subtitles: list[Path], settings: Settings, progress: Progress
) -> Analysis:
    """The one expensive step. The settings must be resolved."""
    model = Model.load(settings.model)
    is_tuned = model.manifest.tuning is not None
    perceived = perceive(video, model, settings, progress, keeps_features=is_tuned)
    return analysis_of(
        video, evidence_of(perceived, subtitles, model), perceived.ending, model, settings
    )


def evidence_of(perceived: Perceived, subtitles: list[Path], model: Model) -> Evidence:
    seen, heard, shots, dissolves, ending = perceived
    lines = first_readable(subtitles) or ending.subtitles
    shown = [line for line in lines if line.start < ending.duration]
    return Evidence(seen, heard, shown, shots, dissolves, model.manifest)


def analysis_of(
    video: Video, evidence: Evidence, ending: Ending, model: Model, settings: Settings
) -> Analysis:
    """Everything but the summary and the key frames, which are cheap to choose again."""
    seen, heard, shots = evidence.seen, evidence.heard, evidence.shots
    duration, manifest, clip = ending.duration, model.manifest, model.manifest.clip
    if ending.damage:
        message = f"{video.path}: {'; '.join(ending.damage)}. What could be decoded was used"
        warnings.warn(message, SkimreelWarning, stacklevel=4)
    curves, tags = make_curves(evidence, settings), find_tags(seen, heard, manifest, duration)
    meanings = None
    if seen.meaning is not None:
        meanings = packed(
            seen.meaning / np.abs(seen.meaning).max(1, keepdims=True), 1 / clip.seconds
        )
    return Analysis(
        source=_source(video, ending),
        made_by=Provenance(
            version=__version__, model=model.digest, settings=settings.recorded("analysis")
        ),
        summary=[],
        events=find_events(curves, shots, tags, evidence.lines, is_steered=bool(manifest.tuning)),
        keyframes=[],
        scenes=find_scenes(shots, seen.embedding, clip.seconds),
        shots=shots,
        dissolves=evidence.dissolves,
        speech=find_speech(heard, duration),
        subtitles=evidence.lines,
        tags=tags,
        entry_points=_entry_points(ending.packets, duration),
        curves=curves,
        embeddings=packed(seen.embedding, 1 / clip.seconds),
        sharpness=packed(seen.sharpness.reshape(-1, 1), clip.frame_rate),
        meanings=meanings,
    )


def _source(video: Video, ending: Ending) -> Source:
    width, height = video.displayed_size
    return Source(
        name=video.name,
        duration=ending.duration,
        width=width,
        height=height,
        frame_rate=str(video.frame_rate),
        start_timecode=video.start_timecode,
        audio_track=video.audio.number if video.audio else None,
        fingerprint=fingerprint(video.path),
        damage=ending.damage,
        is_seekable=ending.is_seekable,
    )


def _entry_points(packets: Packets, duration: float) -> list[float]:
    """There are none where most frames are key frames: then any start is as good as another."""
    key_frame_seconds = packets.seconds[packets.is_key].tolist()
    inside = [round(seconds, 4) for seconds in key_frame_seconds if 0 <= seconds < duration]
    return inside if len(inside) < 4 * duration else []
