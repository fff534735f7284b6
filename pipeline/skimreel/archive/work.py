"""What one video still needs, and doing it."""

import hashlib
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from skimreel.analysis import analysis_from, resolved
from skimreel.api import chosen
from skimreel.archive.heads import read_head
from skimreel.archive.layout import ENDINGS, Entry
from skimreel.archive.options import AnnotateOptions
from skimreel.errors import AccessError, SkimreelError, SkimreelWarning
from skimreel.export.delivery import deliver
from skimreel.media.probe import fingerprint, probe
from skimreel.media.video import Video
from skimreel.options import Length
from skimreel.outputs import write_whole
from skimreel.progress import Progress
from skimreel.records import Analysis, Filing, path_of
from skimreel.settings import Outputs, Settings
from skimreel.version import __version__

_OUTPUT_OPTIONS = {
    "reels": "out",
    "keyframes": "keyframes",
    "reports": "report",
    "cognimuse": "cognimuse",
}


@dataclass(frozen=True)
class Outcome:
    state: Literal["annotated", "current", "kept", "failed"]  # kept: stale, but edited
    seconds: float = 0  # of video that was worked on
    cause: str = ""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Order:
    """What is the same for all the videos of a run."""

    options: AnnotateOptions
    settings: Settings
    model_digest: str
    recorded: dict[str, dict[str, Any]]  # the settings as they are saved, by group


@dataclass(frozen=True)
class Job:
    entry: Entry
    subtitles: list[Path]
    order: Order

    def known_outcome(self) -> Outcome | None:
        """If there is nothing to do. It decodes nothing, so no video can stall it."""
        if self.order.options.force:
            return None
        with suppress(OSError, SkimreelError, KeyError, TypeError, AttributeError):
            if cause := self._remembered_failure():
                return Outcome("failed", cause=cause)
            head = self.entry.source.is_file() and read_head(self.entry.file())
            if head and self._staleness(head) is None and not self._stale_outputs():
                return Outcome("current")
        return None

    def run(self, progress: Progress) -> Outcome:
        with warnings.catch_warnings(record=True, action="always", category=SkimreelWarning) as met:
            try:
                state, seconds = self._run(progress)
            except SkimreelError as error:
                return Outcome("failed", cause=str(error).removeprefix(f"{self.entry.source}: "))
        told = (str(each.message) for each in met or () if each.category is SkimreelWarning)
        return Outcome(state, seconds, warnings=tuple(told))

    def _run(self, progress: Progress) -> tuple[Literal["annotated", "current", "kept"], float]:
        settings, video, path = resolved(self.order.settings), self._probed(), self.entry.file()
        before, saved = _version_of(path), self._saved()
        staleness = (
            self._staleness(saved.model_dump(include={"source", "made_by", "filing"}))
            if saved
            else "source"
        )
        if saved and staleness and _is_edited(saved):
            if staleness != "place":
                return "kept", 0
            staleness = None
        if saved and staleness == "source" and _is_of_another_video(saved, self.entry.source):
            raise SkimreelError(
                f"{path} is the analysis of another video; --force would replace it"
            )

        if not saved or staleness in ("source", "analysis"):
            analysis = self._chosen(
                analysis_from(video, self.subtitles, settings, progress), settings
            )
        else:
            analysis = self._chosen(saved, settings) if staleness == "selection" else saved
        if staleness:
            if _version_of(path) != before:
                raise SkimreelError(f"{path} was changed while the video was being analysed")
            analysis = self._filed(analysis)
            analysis.save(path, force=True)
        kinds = self._stale_outputs()
        for kind in kinds:
            self._claim(kind)
            progress("Writing", 0, analysis.source.duration)
            outputs = Outputs.checked(
                {_OUTPUT_OPTIONS[kind]: self.entry.file(ENDINGS[kind]), "force": True}
            )
            deliver(analysis, video, outputs, settings, progress)
            write_whole(self.entry.note(kind), self._output_stamp(), force=True)
        return ("annotated", analysis.source.duration) if staleness or kinds else ("current", 0)

    def _chosen(self, analysis: Analysis, settings: Settings) -> Analysis:
        """One length serves many videos, so a video that is shorter is kept whole."""
        duration = analysis.source.duration
        if not settings.length or settings.length.seconds_of(duration) <= duration:
            return chosen(analysis, settings)
        whole = chosen(analysis, settings.model_copy(update={"length": Length(100, True)}))
        asked = whole.made_by.settings | self.order.recorded["selection"]
        return whole.model_copy(
            update={"made_by": whole.made_by.model_copy(update={"settings": asked})}
        )

    def _claim(self, kind: str) -> None:
        """A file that no run has a note of is somebody else's."""
        if not (note := self.entry.note(kind)).exists():
            if (path := self.entry.file(ENDINGS[kind])).exists() and not self.order.options.force:
                raise SkimreelError(f"{path}: it exists already; use --force to replace it")
            write_whole(note, b"", force=True)

    def _probed(self) -> Video:
        """What is wrong with a file's content stays wrong, so the next run need not look again."""
        try:
            return probe(self.entry.source, audio_track=self.order.settings.audio_track)
        except SkimreelError as error:
            if not isinstance(error, AccessError):
                cause = str(error).removeprefix(f"{self.entry.source}: ")
                note = self._source_stamp() + cause.encode(errors="replace")
                write_whole(self.entry.note("failed"), note, force=True)
            raise

    def _remembered_failure(self) -> str | None:
        if not (note := self.entry.note("failed")).exists():
            return None
        stamp, content = self._source_stamp(), note.read_bytes()
        return content[len(stamp) :].decode() if content.startswith(stamp) else None

    def _saved(self) -> Analysis | None:
        path = self.entry.file()
        if self.order.options.force or not path.exists() or not path.stat().st_size:
            return None
        try:
            return Analysis.load(path)
        except SkimreelError as error:
            raise SkimreelError(f"{error}; mend it, or let --force replace it") from error

    def _staleness(
        self, head: dict[str, Any]
    ) -> Literal["source", "analysis", "selection", "place"] | None:
        made_by, filing, recorded = head["made_by"], head.get("filing") or {}, self.order.recorded
        # What X-CLIP added is costly, and is not thrown away just because nobody asks for it.
        wanted = {k: v for k, v in recorded["analysis"].items() if k != "semantic" or v}
        if head["source"]["fingerprint"] != fingerprint(self.entry.source):
            return "source"
        if (
            made_by["model"] != self.order.model_digest
            or not wanted.items() <= made_by["settings"].items()
            or filing.get("subtitles", []) != self._subtitle_prints()
            or (made_by["settings"].get("query") and not self.order.settings.query)
        ):
            return "analysis"
        if not recorded["selection"].items() <= made_by["settings"].items():
            return "selection"
        return "place" if filing.get("source") != self.entry.source.as_uri() else None

    def _stale_outputs(self) -> list[str]:
        def is_current(kind: str) -> bool:
            note, is_there = self.entry.note(kind), self.entry.file(ENDINGS[kind]).exists()
            return is_there and note.exists() and note.read_bytes() == self._output_stamp()

        return [
            kind for kind in ENDINGS if getattr(self.order.options, kind) and not is_current(kind)
        ]

    def _filed(self, analysis: Analysis) -> Analysis:
        source, subtitles = self.entry.source.as_uri(), self._subtitle_prints()
        filing = Filing(source=source, subtitles=subtitles, seal=_seal(analysis))
        return analysis.model_copy(update={"filing": filing})

    def _subtitle_prints(self) -> list[str]:
        return [
            fingerprint(path)
            for path in self.subtitles
            if path.is_file() and os.access(path, os.R_OK)
        ]

    def _source_stamp(self) -> bytes:
        track = self.order.settings.audio_track
        return f"{_version_of(self.entry.source)} {track} {__version__}\n".encode()

    def _output_stamp(self) -> bytes:
        digest = hashlib.sha256(self.entry.file().read_bytes()).hexdigest()
        return f"{digest} {self.order.recorded['rendering']}".encode()


def _version_of(path: Path) -> tuple[int, int] | None:
    return ((status := path.stat()).st_size, status.st_mtime_ns) if path.exists() else None


def _seal(analysis: Analysis) -> str:
    """Defaults are left out, so that a field added by a later version changes no seal."""
    content = analysis.model_dump_json(exclude={"filing"}, exclude_defaults=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def _is_edited(analysis: Analysis) -> bool:
    return not analysis.filing or analysis.filing.seal != _seal(analysis)


def _is_of_another_video(analysis: Analysis, source: Path) -> bool:
    other = analysis.filing and path_of(analysis.filing.source)
    return bool(other and other.exists() and not other.samefile(source))
