"""The one table of options. It feeds the command line, the settings file, Python and the docs."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from skimreel.documents import read_toml
from skimreel.options import (
    Aspect,
    Group,
    Labels,
    Option,
    PathLike,
    ReelLength,
    Seconds,
    Several,
    Table,
    TypedSpan,
    TypedSpans,
    Weight,
    Word,
)

FusionRule = Literal["linear", "inverse-variance", "min", "max", "weighted-min"]
Device = Literal["auto", "cpu", "cuda"]
ModelOption = Annotated[
    Path | None, Option("analysis", "FILE", "another model than the shipped one")
]
DeviceOption = Annotated[Device, Word, Option("analysis", "NAME", "auto, cpu or cuda")]
HeightOption = Annotated[
    Annotated[int, Field(ge=16, le=8704)] | None,
    Option("rendering", "N", "of the reel, in pixels (default: the video's own)"),
]
QualityOption = Annotated[
    Annotated[int, Field(ge=1, le=51)] | None,
    Option("rendering", "N", "x264's CRF: lower is better and larger (default: 20)"),
]
XclipOption = Annotated[
    Path | None, Option("analysis", "DIR", "a folder with X-CLIP's files, for no download")
]
QueryText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Force = Annotated[bool, Option("outputs", None, "replace outputs that exist")]


class Outputs(Table):
    out: Annotated[
        Path | None, Option("outputs", "FILE", "the reel: .mp4, .mov, .mkv or .webm")
    ] = None
    events: Annotated[
        tuple[Path, ...],
        Several,
        Option("outputs", "FILE", "the analysis (.json), or .csv, .vtt, .eaf, .txt, .png, .svg"),
    ] = ()
    keyframes: Annotated[
        Path | None, Option("outputs", "DIR|SHEET.jpg", "a picture of each event, or one sheet")
    ] = None
    report: Annotated[
        Path | None, Option("outputs", "FILE.html", "a page to see and correct the choice")
    ] = None
    timeline: Annotated[
        tuple[Path, ...],
        Several,
        Option("outputs", "FILE", "for an editor: .otio, .edl, .fcpxml or .xml"),
    ] = ()
    clips: Annotated[Path | None, Option("outputs", "DIR", "a file for each piece")] = None
    cognimuse: Annotated[
        Path | None, Option("outputs", "DIR", "label files in COGNIMUSE's layout")
    ] = None
    force: Force = False

    def paths(self) -> list[Path]:
        paths = *self.events, *self.timeline, self.keyframes, self.report, self.cognimuse
        return [path for path in (*paths, self.clips, self.out) if path]

    def or_default(self, video: Path) -> Self:
        default = Path(f"{video.stem}.highlights.mp4")
        return self if self.paths() else self.model_copy(update={"out": default})


class Settings(Table):
    length: Annotated[
        ReelLength | None,
        Option("selection", "LENGTH", "of the reel: 20%, 90s or 1:30 (default: 20%, at most 5:00)"),
    ] = None
    range: Annotated[
        TypedSpan | None, Option("selection", "A-B", "consider only this part, such as 1:30-12:00")
    ] = None
    keep: Annotated[TypedSpans, Option("selection", "A-B", "force a span into the reel")] = ()
    drop: Annotated[TypedSpans, Option("selection", "A-B", "keep a span out of the reel")] = ()
    prefer: Annotated[Labels, Option("selection", "LABEL", "favour what has this label")] = ()
    avoid: Annotated[Labels, Option("selection", "LABEL", "shun what has this label")] = ()
    query: Annotated[
        QueryText | None,
        Option("selection", "TEXT", "favour what looks like this text; implies --semantic"),
    ] = None
    shortest_piece: Annotated[
        Seconds, Field(gt=0), Option("selection", "TIME", "the least between two joins")
    ] = 1.5
    longest_piece: Annotated[
        Annotated[Seconds, Field(gt=0)] | None,
        Option("selection", "TIME", "the most between two joins"),
    ] = None
    keyframe_count: Annotated[
        Annotated[int, Field(ge=1, le=1000)] | None,
        Option("selection", "N", "how many key frames (default: one for each event)"),
    ] = None

    aspect: Annotated[
        Aspect | None,
        Option("rendering", "W:H", "crop to a shape such as 9:16, following the gaze"),
    ] = None
    height: HeightOption = None
    quality: QualityOption = None
    reencode: Annotated[bool, Option("rendering", None, "encode every frame; copy none")] = False
    fade: Annotated[Seconds, Field(le=10), Option("rendering", "TIME", "cross-fade the joins")] = 0

    semantic: Annotated[
        bool, Option("analysis", None, "judge pictures with X-CLIP (a download of 790 MB)")
    ] = False
    xclip: XclipOption = None
    fast: Annotated[bool, Option("analysis", None, "decode key frames only: quicker, rougher")] = (
        False
    )
    model: ModelOption = None
    device: DeviceOption = "auto"
    audio_track: Annotated[
        Annotated[int, Field(ge=1)] | None,
        Option("analysis", "N", "counted from 1 (default: the file's default track)"),
    ] = None
    fusion: Annotated[
        FusionRule,
        Word,
        Option("analysis", "RULE", "linear, inverse-variance, min, max or weighted-min"),
    ] = "linear"
    audio_weight: Annotated[Weight, Option("analysis", "W", "of the sound")] = 0.3
    visual_weight: Annotated[Weight, Option("analysis", "W", "of motion")] = 0.15
    semantic_weight: Annotated[Weight, Option("analysis", "W", "of meaning")] = 0.5

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.longest_piece and self.longest_piece < self.shortest_piece:
            raise ValueError(f"longest_piece is under shortest_piece ({self.shortest_piece:g} s)")
        if any(kept.overlap(dropped) for kept in self.keep for dropped in self.drop):
            raise ValueError("a span to keep overlaps a span to drop")
        return self

    @classmethod
    def gather(cls, config: PathLike | None, options: dict[str, Any]) -> Self:
        """An option beats the settings file, which beats the default."""
        values: dict[str, Any] = {}
        if config is not None:
            saved = read_toml(cls, Path(config))
            for name in saved.model_fields_set:
                value = getattr(saved, name)
                values[name] = Path(config).parent / value if isinstance(value, Path) else value
        return cls.checked(
            values | {k: v for k, v in options.items() if v is not None or k not in values}
        )

    def recorded(self, group: Group) -> dict[str, Any]:
        """A group's values, as they are saved. A model is known by its digest, not its path."""
        names = {name for name, option in self.options().items() if option.group == group}
        return self.model_dump(mode="json", include=names - {"model", "xclip", "device"})

    def given(self, group: Group) -> set[str]:
        """The names of a group's options that the user set."""
        return {name for name in self.model_fields_set if self.options()[name].group == group}
