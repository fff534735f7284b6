"""As much of H.264's syntax as seeking and splicing need.

The references are ITU-T H.264, section 7.3 and annex B, and ISO/IEC 14496-15 for the header.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from skimreel.media import nal

SLICE, IDR_SLICE, SEQUENCE_SET, PICTURE_SET = 1, 5, 7, 8
SEQUENCE_SET_IDS = 32
PROFILE_NAMES = {66: "baseline", 77: "main", 100: "high"}

_HIGH_PROFILE = 100
_INTRA_SLICE_TYPES = (2, 7)


def kind(unit: bytes | memoryview) -> int:
    return unit[0] & 0x1F


@dataclass(frozen=True)
class Header:
    """A stream's parameter sets, and how its packets mark the ends of their units."""

    sequence_sets: tuple[bytes, ...]
    picture_sets: tuple[bytes, ...]
    length_bytes: int  # 0 for start codes

    @classmethod
    def parse(cls, data: bytes) -> "Header":
        """Raises IndexError or ValueError if the data is not a header."""
        length_bytes, sets = 0, []
        if data[0] == 1:
            length_bytes, place = (data[4] & 3) + 1, 5
            for count_mask in (0x1F, 0xFF):
                count, place = data[place] & count_mask, place + 1
                for _ in range(count):
                    end = place + 2 + int.from_bytes(data[place : place + 2])
                    sets.append(data[place + 2 : end])
                    place = end
        else:
            sets = [bytes(unit) for unit in nal.units(data, 0)]
        sequence_sets, picture_sets = (
            tuple(dict.fromkeys(each.rstrip(b"\0") for each in sets if kind(each) == wanted))
            for wanted in (SEQUENCE_SET, PICTURE_SET)
        )
        if not (sequence_sets and picture_sets):
            raise ValueError("a parameter set is missing")
        return cls(sequence_sets, picture_sets, length_bytes)

    @property
    def profile(self) -> int:
        return max(each[1] for each in self.sequence_sets)

    def ids(self) -> tuple[list[int], list[int]]:
        """Of the sequence sets and of the picture sets."""
        return (
            [next(_numbers(each[4:]), 0) for each in self.sequence_sets],
            [next(_numbers(each[1:]), 0) for each in self.picture_sets],
        )

    def units(self, data: bytes) -> Iterator[memoryview]:
        return nal.units(data, self.length_bytes)

    def is_predicted(self, data: bytes) -> bool:
        """Whether a packet's picture needs others."""
        first = next((unit for unit in self.units(data) if kind(unit) in (SLICE, IDR_SLICE)), None)
        if first is None or kind(first) == IDR_SLICE:
            return False
        return next(islice(_numbers(bytes(first[1:9])), 1, None), None) not in _INTRA_SLICE_TYPES

    def kinds_in(self, data: bytes) -> set[int] | None:
        """Of a packet's units, or None if one is a parameter set that this header lacks."""
        units = list(self.units(data))
        sets = (bytes(u).rstrip(b"\0") for u in units if kind(u) in (SEQUENCE_SET, PICTURE_SET))
        is_known = all(each in self.sequence_sets + self.picture_sets for each in sets)
        return set(map(kind, units)) if is_known else None

    def repacked(self, data: bytes) -> bytes:
        """A packet as it goes under a joined header: with lengths, and without parameter sets."""
        units = (unit for unit in self.units(data) if kind(unit) not in (SEQUENCE_SET, PICTURE_SET))
        return b"".join(part for unit in units for part in (len(unit).to_bytes(4), unit))

    def joined_with(self, other: "Header") -> bytes:
        """A header for both streams, which asks of a decoder the most that either does."""
        sequence_sets = self.sequence_sets + other.sequence_sets
        profile, constraints = max(self.profile, other.profile), 0xFF
        for each in sequence_sets:
            constraints &= each[2]
        record = bytes([1, profile, constraints, max(each[3] for each in sequence_sets), 0xFF])
        for reserved, sets in ((0xE0, sequence_sets), (0, self.picture_sets + other.picture_sets)):
            record += bytes([reserved | len(sets)])
            record += b"".join(len(each).to_bytes(2) + each for each in sets)
        eight_bit_420 = bytes([0xFD, 0xF8, 0xF8, 0])
        return record + (eight_bit_420 if profile == _HIGH_PROFILE else b"")


def _numbers(data: bytes) -> Iterator[int]:
    """The Exp-Golomb numbers that the data begins with."""
    bits = "".join(f"{byte:08b}" for byte in data[:8])
    while "1" in bits:
        length = 2 * bits.index("1") + 1
        yield int(bits[:length], 2) - 1
        bits = bits[length:]
