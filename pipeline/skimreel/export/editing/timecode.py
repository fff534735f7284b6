"""SMPTE timecode at the rates that editors accept."""

import re
from dataclasses import dataclass
from fractions import Fraction

from skimreel.times import clock

_STANDARD_RATES = sorted(
    [*map(Fraction, (24, 25, 30, 50, 60)), *(Fraction(n * 1000, 1001) for n in (24, 30, 60))]
)
_LABEL = re.compile(r"(\d+):(\d\d):(\d\d)([:;.,])(\d+)")


def standard_rate(rate: Fraction) -> Fraction:
    """The nearest; but a whole multiple comes first, because it can name every frame exactly."""
    multiples = (each for each in _STANDARD_RATES if (each / rate).denominator == 1)
    return next(multiples, min(_STANDARD_RATES, key=lambda each: abs(each - rate)))


@dataclass(frozen=True)
class Timecode:
    rate: Fraction
    drops_frames: bool
    start_frame: int = 0  # of the source's first picture

    @classmethod
    def of_source(cls, frame_rate: Fraction, start_label: str | None) -> "Timecode":
        rate = standard_rate(frame_rate)
        if not (label := _LABEL.fullmatch(start_label or "")):
            return cls(rate, drops_frames=False)
        can_drop = rate.denominator == 1001 and round(rate) % 30 == 0
        counting = cls(rate, drops_frames=can_drop and label[4] != ":")
        minutes = 60 * int(label[1]) + int(label[2])
        frames = int(label[5]) * counting.nominal_rate // max(round(frame_rate), 1)
        frames += (60 * minutes + int(label[3])) * counting.nominal_rate
        return cls(
            rate, counting.drops_frames, frames - counting.dropped * (minutes - minutes // 10)
        )

    @property
    def nominal_rate(self) -> int:
        return round(self.rate)

    @property
    def dropped(self) -> int:
        """The labels that are skipped at the start of each minute but every tenth."""
        return self.nominal_rate // 15 if self.drops_frames else 0

    def label(self, frame: int) -> str:
        per_minute = 60 * self.nominal_rate - self.dropped
        tens, rest = divmod(frame, 10 * per_minute + self.dropped)
        frame += self.dropped * (9 * tens + max(rest - self.dropped, 0) // per_minute)
        seconds, frames = divmod(frame, self.nominal_rate)
        separator = ";" if self.drops_frames else ":"
        return f"{clock(seconds % 86400, always_hours=True)}{separator}{frames:02}"
