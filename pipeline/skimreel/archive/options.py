"""The options of `annotate` and `search`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt

from skimreel.options import Labels, Option, ReelLength, Seconds, Table
from skimreel.settings import Force, HeightOption, QualityOption, QueryText, XclipOption


class AnnotateOptions(Table):
    out: Annotated[Path, Option("outputs", "DIR", "gets <relative path>/<file name>.json")]
    reels: Annotated[bool, Option("outputs", None, "also <file name>.highlights.mp4")] = False
    keyframes: Annotated[bool, Option("outputs", None, "also <file name>.keyframes/")] = False
    reports: Annotated[bool, Option("outputs", None, "also <file name>.html")] = False
    cognimuse: Annotated[bool, Option("outputs", None, "also <file name>.cognimuse/")] = False
    force: Annotated[bool, Option("outputs", None, "do all again, and replace edited analyses")] = (
        False
    )
    jobs: Annotated[
        PositiveInt | None, Option("archive", "N", "videos at once (default: by cores and memory)")
    ] = None
    scheduler: Annotated[
        str | None, Option("archive", "ADDRESS", "of a Dask scheduler, or its scheduler file")
    ] = None
    timeout: Annotated[
        Seconds, Field(gt=0), Option("archive", "TIME", "give up on a video that stalls so long")
    ] = 60


class SearchOptions(Table):
    label: Annotated[Labels, Option("selection", "LABEL", "events must have this label")] = ()
    query: Annotated[
        QueryText | None,
        Option("selection", "TEXT", "what looks like this; needs --semantic analyses"),
    ] = None
    limit: Annotated[PositiveInt | None, Option("selection", "N", "only the best N")] = None
    xclip: XclipOption = None
    out: Annotated[Path | None, Option("outputs", "FILE", "cut the matches into one reel")] = None
    force: Force = False
    length: Annotated[
        ReelLength | None, Option("rendering", "LENGTH", "the most for that reel (default: 5:00)")
    ] = None
    height: HeightOption = None
    quality: QualityOption = None
