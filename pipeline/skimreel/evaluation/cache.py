"""What was perceived of a video, kept on disk: it serves any fusion rule and any fitted head."""

import hashlib
import io
import zipfile
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from skimreel.folders import cache_folder
from skimreel.media.probe import fingerprint
from skimreel.media.skim.read import Ending, Packets
from skimreel.media.video import Video
from skimreel.model import Model
from skimreel.outputs import write_whole
from skimreel.perception import Perceived, perceive
from skimreel.progress import unwatched
from skimreel.records import Line, Span
from skimreel.saliency.listening import Heard
from skimreel.saliency.watching import Seen
from skimreel.settings import Settings
from skimreel.version import __version__

_RECORDS = TypeAdapter(tuple[list[Span], list[float], float, list[str], list[Line], bool])


def perceived(video: Video, model: Model, settings: Settings) -> Perceived:
    makings = fingerprint(video.path), model.networks_digest, __version__, video.audio
    key = repr((*makings, settings.fast, settings.semantic, settings.xclip))
    path = cache_folder() / "analyses" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.npz"
    with (
        suppress(OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile),
        np.load(path) as saved,
    ):
        return _restored(dict(saved), model)
    found = perceive(video, model, settings, unwatched, keeps_features=True)
    write_whole(path, _packed(found), force=True)
    return found


def _packed(found: Perceived) -> bytes:
    seen, heard, shots, dissolves, ending = found
    arrays: dict[str, Any] = {
        f"{part}.{name}": values
        for part, holder in (("seen", seen), ("heard", heard), ("packets", ending.packets))
        for name, values in (vars(holder) if holder else {}).items()
        if isinstance(values, np.ndarray)
    }
    records = _RECORDS.dump_json(
        (shots, dissolves, ending.duration, ending.damage, ending.subtitles, ending.is_seekable)
    )
    content = io.BytesIO()
    np.savez(content, records=np.frombuffer(records, np.uint8), **arrays)
    return content.getvalue()


def _restored(arrays: dict[str, Any], model: Model) -> Perceived:
    def part(prefix: str) -> dict[str, Any]:
        return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

    shots, dissolves, duration, damage, lines, is_seekable = _RECORDS.validate_json(
        arrays["records"].tobytes()
    )
    return Perceived(
        Seen(model.manifest.clip, **part("seen.")),
        Heard(**part("heard.")) if part("heard.") else None,
        shots,
        dissolves,
        Ending(duration, damage, lines, Packets(**part("packets.")), is_seekable),
    )
