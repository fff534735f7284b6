"""Which writer each output gets, and the order in which they run."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from skimreel import plugins
from skimreel.errors import SkimreelError, UsageError
from skimreel.export.cognimuse import label_file, label_paths
from skimreel.export.editing.edit import make_edit
from skimreel.export.framing import Framing
from skimreel.export.report.page import report_page
from skimreel.export.stills import write_keyframes, write_sheet
from skimreel.extras import require
from skimreel.graph import working_device
from skimreel.maps.networks import Networks
from skimreel.media.reel.pieces import lay_pieces
from skimreel.media.reel.rendering import Rendering
from skimreel.media.reel.write import REEL_FORMATS, write_reel
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.outputs import Series, check_ending, staged, staged_series, write_whole
from skimreel.progress import Progress
from skimreel.records import Analysis
from skimreel.settings import Outputs, Settings

EVENTS, TIMELINES = "skimreel.export.events", "skimreel.export.timelines"

_SHEET_SUFFIXES = (".jpg", ".jpeg", ".png")
_OTHER_PICTURE_SUFFIXES = (".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".svg", ".pdf")
_REPORT_SUFFIXES = (".html", ".htm")


def targets(outputs: Outputs, video: Path) -> list[Path | Series]:
    """All that will be written. Refuses a name whose ending no writer knows."""
    files: list[Path] = []
    for paths, suffixes in (
        (outputs.events, [f".{name}" for name in plugins.names_in(EVENTS)]),
        (outputs.timeline, [f".{name}" for name in plugins.names_in(TIMELINES)]),
        ([outputs.report], _REPORT_SUFFIXES),
        ([outputs.out], REEL_FORMATS),
    ):
        files += [check_ending(path, suffixes) for path in paths if path]
    if outputs.cognimuse:
        require("evaluate", "scipy")
        files += label_paths(outputs.cognimuse, video.stem).values()
    if (sheet := outputs.keyframes) and sheet.suffix.lower() in _OTHER_PICTURE_SUFFIXES:
        raise UsageError(f"{sheet}: a sheet's name must end in one of {', '.join(_SHEET_SUFFIXES)}")
    return [*files, *filter(None, [_keyframes(outputs, video), _clips(outputs, video)])]


def deliver(
    analysis: Analysis, video: Video, outputs: Outputs, settings: Settings, progress: Progress
) -> None:
    """The cheap outputs go first, so that a failed reel does not cost the analysis."""
    force, device = outputs.force, working_device(settings.device)
    video = replace(video, is_seekable=analysis.source.is_seekable)
    is_rendered = outputs.out or outputs.clips
    if not analysis.summary and (is_rendered or outputs.timeline):
        raise SkimreelError(f"{video.path}: its saved summary is empty; --length would choose anew")
    for path in outputs.events:
        writer = plugins.load(EVENTS, path.suffix[1:])
        write_whole(path, writer.render(analysis, video.path), force=force)
    for path in outputs.timeline:
        writer = plugins.load(TIMELINES, path.suffix[1:])
        write_whole(path, writer.render(make_edit(analysis, video)), force=force)
    if outputs.cognimuse:
        for layer, path in label_paths(outputs.cognimuse, video.path.stem).items():
            write_whole(path, label_file(analysis, layer), force=force)
    if outputs.report:
        networks = Networks(Model.load(settings.model), device)
        page = report_page(analysis, video, networks, outputs.report.parent)
        write_whole(outputs.report, page, force=force)

    framing = None
    if settings.aspect and (is_rendered or (outputs.keyframes and analysis.keyframes)):
        networks = Networks(Model.load(settings.model), device)
        with_keyframes = bool(outputs.keyframes)
        framing = Framing(
            analysis, video, settings.aspect, networks, progress, with_keyframes=with_keyframes
        )
    match _keyframes(outputs, video.path):
        case Series() as series:
            with staged_series(series, force=force) as folder:
                write_keyframes(folder, series, analysis, video, framing)
        case Path() as sheet:
            with staged(sheet, force=force) as draft:
                write_sheet(draft, analysis, video, framing)
    if is_rendered:
        rendering = Rendering(
            framing.size_at(settings.height) if framing else None,
            settings.height,
            settings.quality,
            settings.fade,
            framing.crop if framing else None,
            may_copy=not (settings.reencode or analysis.source.damage),
            may_use_gpu=device == "cuda",
        )
        _render(analysis, video, outputs, rendering, progress)


def _render(
    analysis: Analysis, video: Video, outputs: Outputs, rendering: Rendering, progress: Progress
) -> None:
    pieces, lines = lay_pieces(analysis, video), analysis.subtitles
    total = float(pieces[-1].reel_end)
    if clips := _clips(outputs, video.path):
        with staged_series(clips, force=outputs.force) as folder:
            for piece in pieces:
                alone = replace(piece, reel_start=Fraction(0))
                path = folder / clips.name(float(piece.start))
                write_reel(path, [alone], lines, replace(rendering, fade_seconds=0))
                progress("Cutting clips", float(piece.reel_end), total)
    if outputs.out:
        with staged(outputs.out, force=outputs.force) as draft:
            write_reel(draft, pieces, lines, rendering, progress)


def _keyframes(outputs: Outputs, video: Path) -> Path | Series | None:
    path = outputs.keyframes
    return (
        Series(path, video, ".jpg") if path and path.suffix.lower() not in _SHEET_SUFFIXES else path
    )


def _clips(outputs: Outputs, video: Path) -> Series | None:
    return Series(outputs.clips, video, ".mp4") if outputs.clips else None
