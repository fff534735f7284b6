"""Making users' text safe for a format that would read it as something else."""

import re

from skimreel.records import Event

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that XML forbids."""
    return _CONTROL.sub(" ", text).strip()


def describe(event: Event) -> str:
    quote = f'"{event.quote}"' if event.quote else ""
    return one_line(": ".join(filter(None, [event.title, quote]))) or "Highlight"
