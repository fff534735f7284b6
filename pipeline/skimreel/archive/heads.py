"""Reading the front of a saved analysis: all but the curves and the rest of its bulk."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from skimreel.limits import MAX_ANALYSIS_BYTES

Head = dict[str, Any]

_FIRST_OF_THE_BULK = b',"keyframes":'
_FIELDS = {"format", "source", "made_by", "events"}


def read_head(path: Path | str) -> Head | None:
    """None if it is missing, or no analysis."""
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:  # noqa: PTH123
        content = file.read(2**13)
        while _FIRST_OF_THE_BULK not in content and len(content) < MAX_ANALYSIS_BYTES:
            if not (more := file.read(4 * len(content))):
                break
            content += more
        with suppress(ValueError):
            front = content[: content.index(_FIRST_OF_THE_BULK)]
            if head := _checked(json.loads(front + b"}")):
                return head
        # An editor may have laid it out anew.
        return _checked(json.loads(content + file.read(MAX_ANALYSIS_BYTES)))
    return None


def _checked(head: object) -> Head | None:
    return head if isinstance(head, dict) and head.keys() >= _FIELDS else None
