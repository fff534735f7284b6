"""An ELAN annotation file, with a tier for each layer."""

import mimetypes
import tempfile
from collections.abc import Iterable
from pathlib import Path

from skimreel.export.text import describe, one_line
from skimreel.records import LAYERS, Analysis, Span


def render(analysis: Analysis, video: Path) -> bytes:
    import pympi

    document = pympi.Elan.Eaf(author="skimreel")
    document.remove_tier("default")
    kind = mimetypes.guess_type(f"video{video.suffix}")[0] or "video/*"
    document.add_linked_file(video.absolute().as_uri(), mimetype=kind)

    def add_tier(name: str, annotations: Iterable[tuple[Span, str]]) -> None:
        document.add_tier(name)
        taken_until = 0
        for span, text in sorted(annotations, key=lambda each: each[0].start):
            # A tier's annotations may not overlap.
            start, end = max(round(span.start * 1000), taken_until), round(span.end * 1000)
            if start < end:
                document.add_annotation(name, start, end, one_line(text))
                taken_until = end

    for layer in LAYERS:
        raised = (e for e in analysis.events if layer == "fused" or layer in e.layers)
        add_tier(layer, ((event, describe(event)) for event in raised))
    for name in ("summary", "scenes", "shots"):
        add_tier(name, ((span, str(n)) for n, span in enumerate(getattr(analysis, name), 1)))
    add_tier("subtitles", ((line, line.text) for line in analysis.subtitles))
    with tempfile.TemporaryDirectory() as folder:  # pympi writes only to a named file
        document.to_file(str(path := Path(folder, "events.eaf")))
        return path.read_bytes()
