"""Times as people type and read them."""

import math
import re
from fractions import Fraction

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d*)?)")
_UNITS = re.compile(
    rf"(?:({_NUMBER})(?:h|hrs?|hours?))?"
    rf"(?:({_NUMBER})(?:m|mins?|minutes?|'))?"
    rf'(?:({_NUMBER})(s|secs?|seconds?|")?)?'
)
_COARSEST_CUT_SECONDS = Fraction(1, 4)


def parse_number(text: str) -> float:
    if not re.fullmatch(_NUMBER, text):
        raise ValueError(f"{text!r} is not a number")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"{text!r} is ambiguous: write {plain} or {decimal}")
    return float(text.replace(",", "."))


def parse_seconds(text: str) -> float:
    """Read 90, 90s, 1:30, 0:01:30.5, 1.5 min, 1m30s and the like."""
    compact = re.sub(r"(?<!\d)\s+|\s+(?![\d\s])", "", text.strip().lower())
    if clock := _CLOCK.fullmatch(compact):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    if compact and (units := _UNITS.fullmatch(compact)):
        hours, minutes, seconds = (parse_number(part or "0") for part in units.groups()[:3])
        is_bare_minutes = units[1] and not units[2] and not units[4]  # as in 1h30
        return 3600 * hours + 60 * minutes + seconds * (60 if is_bare_minutes else 1)
    raise ValueError(f"{text!r} is not a time such as 90, 90s, 1:30 or 2m")


def clock(seconds: float, *, decimals: int = 0, always_hours: bool = False) -> str:
    """1:05, 1:02:05.5, or 00:01:05.500 with hours and three decimals."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes, rest = whole // 3600, whole // 60 % 60, whole % 60
    lead = (
        f"{hours:02}:{minutes:02}"
        if always_hours
        else f"{hours}:{minutes:02}"
        if hours
        else minutes
    )
    return f"{lead}:{rest:02}" + (f".{fraction:0{decimals}}" if decimals else "")


def cut_step(frame_rate: Fraction) -> Fraction:
    """The seconds between the places where a cut may fall: a frame, or part of a very long one."""
    period = 1 / frame_rate
    return period / math.ceil(period / _COARSEST_CUT_SECONDS) if period > 1 else period


def first_frame_from(seconds: float | Fraction, step: Fraction) -> int:
    """The first frame at or after a time, which may have been rounded to milliseconds."""
    return math.ceil((seconds - min(0.001, float(step) / 4)) / step)
