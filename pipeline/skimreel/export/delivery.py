"""Which writer each output gets, and the order in which they run."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from skimreel.errors import UsageError
from skimreel.export.chapters import webvtt_chapters, youtube_chapters
from skimreel.export.elan import write_elan
from skimreel.export.plot import plot
from skimreel.export.report.page import report_page
from skimreel.export.stills import write_keyframes, write_sheet
from skimreel.export.table import events_csv
from skimreel.export.timelines.edit import make_edit
from skimreel.export.timelines.edl import edl
from skimreel.export.timelines.fcpxml import fcpxml
from skimreel.export.timelines.otio import otio
from skimreel.export.timelines.premiere import premiere_xml
from skimreel.media.reel.pieces import lay_pieces
from skimreel.media.reel.write import REEL_FORMATS, Rendering, write_reel
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.outputs import Series, staged, staged_series, write_whole
from skimreel.progress import Progress
from skimreel.records import Analysis
from skimreel.settings import Outputs, Settings

_EVENT_WRITERS: dict[str, Callable[[Path, Analysis, Path], object]] = {
    ".json": lambda path, analysis, _: path.write_bytes(analysis.model_dump_json().encode()),
    ".csv": lambda path, analysis, _: path.write_bytes(events_csv(analysis)),
    ".vtt": lambda path, analysis, _: path.write_bytes(webvtt_chapters(analysis)),
    ".txt": lambda path, analysis, _: path.write_bytes(youtube_chapters(analysis)),
    ".png": lambda path, analysis, _: path.write_bytes(plot(analysis, "png")),
    ".svg": lambda path, analysis, _: path.write_bytes(plot(analysis, "svg")),
    ".eaf": write_elan,
}
_TIMELINES = {".otio": otio, ".edl": edl, ".fcpxml": fcpxml, ".xml": premiere_xml}
_SHEET_SUFFIXES = (".jpg", ".jpeg", ".png")
_OTHER_PICTURE_SUFFIXES = (".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".svg", ".pdf")
_REPORT_SUFFIXES = (".html", ".htm")


def targets(outputs: Outputs, video: Path) -> list[Path | Series]:
    """All that will be written. Refuses a name whose ending no writer knows."""
    files: list[Path] = []
    for paths, suffixes in (
        (outputs.events, _EVENT_WRITERS),
        (outputs.timeline, _TIMELINES),
        ([outputs.report], _REPORT_SUFFIXES),
        ([outputs.out], REEL_FORMATS),
    ):
        for path in filter(None, paths):
            if path.suffix.lower() not in suffixes:
                raise UsageError(f"{path}: this name must end in one of {', '.join(suffixes)}")
            files.append(path)
    if (sheet := outputs.keyframes) and sheet.suffix.lower() in _OTHER_PICTURE_SUFFIXES:
        raise UsageError(f"{sheet}: a sheet's name must end in one of {', '.join(_SHEET_SUFFIXES)}")
    return [*files, *filter(None, [_keyframes(outputs, video), _clips(outputs, video)])]


def deliver(
    analysis: Analysis,
    video: Video,
    outputs: Outputs,
    settings: Settings,
    model: Callable[[], Model],
    progress: Progress,
    *,
    on_gpu: bool,
) -> None:
    """The cheap outputs go first, so that a failed reel does not cost the analysis."""
    force = outputs.force
    for path in outputs.events:
        with staged(path, force=force) as draft:
            _EVENT_WRITERS[path.suffix.lower()](draft, analysis, video.path)
    for path in outputs.timeline:
        write_whole(path, _TIMELINES[path.suffix.lower()](make_edit(analysis, video)), force=force)
    match _keyframes(outputs, video.path):
        case Series() as series:
            with staged_series(series, force=force) as folder:
                write_keyframes(folder, series, analysis, video)
        case Path() as sheet:
            with staged(sheet, force=force) as draft:
                write_sheet(draft, analysis, video)
    if outputs.report:
        page = report_page(analysis, video, model(), outputs.report.parent)
        write_whole(outputs.report, page, force=force)
    _render(analysis, video, outputs, settings, progress, on_gpu=on_gpu)


def _render(
    analysis: Analysis,
    video: Video,
    outputs: Outputs,
    settings: Settings,
    progress: Progress,
    *,
    on_gpu: bool,
) -> None:
    may_copy = not (settings.reencode or analysis.source.damage)
    rendering = Rendering(settings.height, settings.quality, settings.fade, may_copy, on_gpu)
    pieces, lines = lay_pieces(analysis), analysis.subtitles
    total = float(pieces[-1].reel_end) if pieces else 0
    if clips := _clips(outputs, video.path):
        with staged_series(clips, force=outputs.force) as folder:
            for piece in pieces:
                alone, path = (
                    replace(piece, reel_start=Fraction(0)),
                    folder / clips.name(float(piece.start)),
                )
                write_reel(path, video, [alone], lines, replace(rendering, fade_seconds=0))
                progress("Cutting clips", float(piece.reel_end), total)
    if outputs.out:
        with staged(outputs.out, force=outputs.force) as draft:
            write_reel(
                draft,
                video,
                pieces,
                lines,
                rendering,
                lambda done: progress("Rendering", done, total),
            )


def _keyframes(outputs: Outputs, video: Path) -> Path | Series | None:
    path = outputs.keyframes
    return (
        Series(path, video, ".jpg") if path and path.suffix.lower() not in _SHEET_SUFFIXES else path
    )


def _clips(outputs: Outputs, video: Path) -> Series | None:
    return Series(outputs.clips, video, ".mp4") if outputs.clips else None
