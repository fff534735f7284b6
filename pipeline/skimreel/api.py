"""The two public functions."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from skimreel.analysis import analyze_video
from skimreel.errors import SkimreelError, UsageError
from skimreel.export.delivery import deliver, targets
from skimreel.limits import MAX_SECONDS
from skimreel.media.probe import fingerprint, probe, scan_length
from skimreel.media.subtitles import sidecars
from skimreel.media.video import Video
from skimreel.model import SHIPPED_MODEL, Model
from skimreel.outputs import check_targets
from skimreel.progress import Progress, unwatched
from skimreel.records import Analysis
from skimreel.saliency.graph import uses_gpu
from skimreel.settings import Outputs, PathLike, Settings
from skimreel.summary.keyframes import choose_keyframes
from skimreel.summary.request import make_request
from skimreel.summary.selection import select
from skimreel.times import cut_step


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
    model = _model_loader(settings)
    return _analyzed(video, model(), settings, progress, on_gpu=uses_gpu(settings.device, model))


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
    outputs = Outputs.among(options).or_default(path)
    settings = Settings.gather(
        config, {k: v for k, v in options.items() if k not in Outputs.model_fields}
    )
    video = probe(path, audio_track=settings.audio_track)
    inputs = [Path(each) for each in (path, config, settings.model, *sidecars(path)) if each]
    check_targets(targets(outputs, path), inputs, force=outputs.force)

    model = _model_loader(settings)
    on_gpu = uses_gpu(settings.device, model)
    if from_ is None:
        analysis = _analyzed(video, model(), settings, progress, on_gpu=on_gpu)
    else:
        analysis = _reused(_saved_analysis(from_, path), model, settings)
        track = settings.audio_track or analysis.source.audio_track
        if video.audio and track != video.audio.number:
            video = probe(path, audio_track=track)
    if not analysis.summary and (outputs.out or outputs.clips or outputs.timeline):
        raise SkimreelError(f"{path}: its saved summary is empty; --length would choose a new one")
    deliver(analysis, video, outputs, settings, model, progress, on_gpu=on_gpu)
    return analysis


def _model_loader(settings: Settings) -> Callable[[], Model]:
    return cache(lambda: Model.load(settings.model or SHIPPED_MODEL))


def _analyzed(
    video: Video, model: Model, settings: Settings, progress: Progress, *, on_gpu: bool
) -> Analysis:
    _check_labels(model, settings)
    _check_selection(video, settings)
    analysis = analyze_video(video, model, settings, progress, on_gpu=on_gpu)
    return _with_keyframes(_with_summary(analysis, settings), settings)


def _reused(saved: Analysis, model: Callable[[], Model], settings: Settings) -> Analysis:
    asked = settings.recorded("analysis")
    for name in settings.given("analysis") - {"audio_track", "device"}:
        is_same = (
            model().digest() == saved.made_by.model
            if name == "model"
            else asked[name] == saved.made_by.settings.get(name)
        )
        if not is_same:
            raise UsageError(
                f"{name}: the saved analysis was made with another; analyse again to change it"
            )
    if settings.prefer or settings.avoid:
        _check_labels(model(), settings)
    if settings.given("selection") - {"keyframe_count"}:
        saved = _with_summary(saved, settings)
    return _with_keyframes(saved, settings) if settings.keyframe_count else saved


def _with_summary(analysis: Analysis, settings: Settings) -> Analysis:
    recorded = analysis.made_by.settings | settings.recorded("selection")
    made_by = analysis.made_by.model_copy(update={"settings": recorded})
    return analysis.model_copy(update={"summary": select(analysis, settings), "made_by": made_by})


def _with_keyframes(analysis: Analysis, settings: Settings) -> Analysis:
    return analysis.model_copy(
        update={"keyframes": choose_keyframes(analysis, settings.keyframe_count)}
    )


def _saved_analysis(saved: Analysis | PathLike, video: Path) -> Analysis:
    name, analysis = (
        ("the analysis", saved) if isinstance(saved, Analysis) else (saved, Analysis.load(saved))
    )
    if analysis.source.fingerprint != fingerprint(video):
        raise SkimreelError(
            f"{name}: this is the analysis of another video ({analysis.source.name}),"
            f" not of {video}"
        )
    return analysis


def _check_labels(model: Model, settings: Settings) -> None:
    classes = (*model.manifest.concepts, *model.manifest.sounds)
    known = sorted({each.name for each in classes if each.threshold is not None})
    for name in (*settings.prefer, *settings.avoid):
        if name not in known:
            raise UsageError(f"the model has no label {name!r}; it has {', '.join(known)}")


def _check_selection(video: Video, settings: Settings) -> None:
    """Refuse an impossible length before the analysis, but never on a header's word alone."""
    if not settings.given("selection"):
        return
    step = cut_step(video.frame_rate)
    with suppress(UsageError):
        make_request(settings, str(video.path), min(video.header_seconds or 0, MAX_SECONDS), step)
        if video.header_seconds:
            return
    make_request(settings, str(video.path), scan_length(video, up_to=MAX_SECONDS), step)
