"""The two public functions."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from skimreel.analysis import analysis_from, resolved, saved_analysis
from skimreel.errors import UsageError
from skimreel.export.delivery import deliver, targets
from skimreel.limits import MAX_SECONDS
from skimreel.media.probe import probe, scan_length
from skimreel.media.subtitles import sidecars
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.options import PathLike
from skimreel.outputs import check_targets
from skimreel.progress import Progress, unwatched
from skimreel.records import Analysis
from skimreel.settings import Outputs, Settings
from skimreel.summary.keyframes import choose_keyframes
from skimreel.summary.request import make_request
from skimreel.summary.selection import select
from skimreel.summary.steering import steered
from skimreel.times import cut_step
from skimreel.xclip.encoders import load_xclip


def analyze(
    path: PathLike,
    *,
    config: PathLike | None = None,
    progress: Progress = unwatched,
    **options: Any,
) -> Analysis:
    """Analyse a video and choose its summary. Nothing is written.

    The options are the command line's, with underscores: `length="90s"`, `audio_track=2`.
    Raises SkimreelError for a file or an option that cannot be used.
    """
    settings = Settings.gather(config, options)
    video = probe(Path(path), audio_track=settings.audio_track)
    return _analyzed(video, sidecars(video.path), settings, progress)


def summarize(
    path: PathLike,
    *,
    from_: Analysis | PathLike | None = None,
    config: PathLike | None = None,
    progress: Progress = unwatched,
    **options: Any,
) -> Analysis:
    """Analyse a video, or take its analysis from `from_`, and write the outputs that are named.

    The options are the command line's, with underscores: `out="reel.mp4"`, `length="90s"`.
    With no output named, the reel is `<stem>.highlights.mp4` in the current folder.
    Raises SkimreelError for a file or an option that cannot be used.
    """
    path = Path(path)
    outputs, options = Outputs.split(options)
    outputs, settings = outputs.or_default(path), Settings.gather(config, options)
    video, subtitles = probe(path, audio_track=settings.audio_track), sidecars(path)
    inputs = [Path(each) for each in (path, config, settings.model, *subtitles) if each]
    check_targets(targets(outputs, path), inputs, force=outputs.force)

    if from_ is None:
        analysis = _analyzed(video, subtitles, settings, progress)
    else:
        analysis = _reused(saved_analysis(from_, path), settings)
        track = settings.audio_track or analysis.source.audio_track
        if video.audio and track != video.audio.number:
            video = probe(path, audio_track=track)
    deliver(analysis, video, outputs, settings, progress)
    return analysis


def _analyzed(
    video: Video, subtitles: list[Path], settings: Settings, progress: Progress
) -> Analysis:
    settings = resolved(settings)
    _check_selection(video, settings)
    return chosen(analysis_from(video, subtitles, settings, progress), settings)


def chosen(analysis: Analysis, settings: Settings) -> Analysis:
    """With a new summary and new key frames."""
    return _with_keyframes(_with_summary(analysis, settings), settings)


def _reused(saved: Analysis, settings: Settings) -> Analysis:
    asked = settings.recorded("analysis")
    for name in settings.given("analysis") - {"audio_track", "device", "xclip"}:
        is_same = (
            Model.load(settings.model).digest == saved.made_by.model
            if name == "model"
            else asked[name] == saved.made_by.settings.get(name)
        )
        if not is_same:
            raise UsageError(
                f"{name}: the saved analysis was made with another; analyse again to change it"
            )
    if labels := settings.prefer + settings.avoid:
        Model.load(settings.model).manifest.check_labels(labels)
    if settings.query:
        return chosen(saved, settings)
    if settings.given("selection") - {"keyframe_count"}:
        saved = _with_summary(saved, settings)
    return _with_keyframes(saved, settings) if settings.keyframe_count else saved


def _with_summary(analysis: Analysis, settings: Settings) -> Analysis:
    if text := settings.query:
        if not analysis.meanings:
            raise UsageError("query: the saved analysis was made without --semantic; analyse again")
        analysis = steered(analysis, text, load_xclip(settings.xclip).embed_text(text))
    recorded = analysis.made_by.settings | settings.recorded("selection")
    recorded["query"] = analysis.query and analysis.query.text
    made_by = analysis.made_by.model_copy(update={"settings": recorded})
    return analysis.model_copy(update={"summary": select(analysis, settings), "made_by": made_by})


def _with_keyframes(analysis: Analysis, settings: Settings) -> Analysis:
    return analysis.model_copy(
        update={"keyframes": choose_keyframes(analysis, settings.keyframe_count)}
    )


def _check_selection(video: Video, settings: Settings) -> None:
    """Refuse an impossible length before the analysis, but never on a header's word alone."""
    if not settings.given("selection"):
        return
    step = cut_step(video.frame_rate)
    with suppress(UsageError):
        make_request(settings, str(video.path), min(video.header_seconds or 0, MAX_SECONDS), step)
        if video.header_seconds:
            return
    make_request(settings, str(video.path), scan_length(video), step)
