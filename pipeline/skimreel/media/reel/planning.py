"""Finding what a reel can copy from its source.

A copy starts at an IDR picture, which needs nothing before it. It may stop wherever the
packets so far leave no hole in the order of display.
"""

from statistics import fmean
from typing import NamedTuple

from skimreel.media import h264
from skimreel.media.convert import converted_colour
from skimreel.media.demux import Demuxer
from skimreel.media.reel.pieces import Piece, forward_runs
from skimreel.media.reel.splicing import Copy, Splicing
from skimreel.media.video import Orientation, Video

_PROGRESSIVE_FIELD_ORDERS = (0, 1)  # unknown, progressive
_FULL_RANGE = 2
_MOST_REORDERING = 16
_QUICK_FROM_SHARE = 0.4
_STILL_RENEWAL = 0.5  # whole pictures' worth of bytes in a second
_SHORTEST_LATE_COPY_SECONDS = 0.5  # less does not repay the key frame that it brings


class _Unit(NamedTuple):
    seconds: float
    is_idr: bool
    size: int


def plan_splicing(video: Video, pieces: list[Piece]) -> Splicing | None:
    """None if the whole reel must be encoded."""
    copies, scanned = {}, set[_Unit]()
    for run in forward_runs(pieces):
        with Demuxer(video) as demuxer:
            if not (header := _copyable_header(demuxer)):
                return None
            scanner = _Scanner(demuxer, header)
            for piece in run:
                units = scanner.units_of(piece)
                start, end = piece.whole[:2]
                if units is None or not any(start < unit.seconds < end for unit in units):
                    return None
                scanned.update(units)
                is_held = not any(end - piece.step < unit.seconds < end for unit in units)
                if piece is pieces[-1] and is_held:
                    continue
                if copy := _longest_copy(units, start, end):
                    copies[piece] = copy
    share = sum(len(copy.seconds) for copy in copies.values()) / (
        pieces[-1].reel_end * video.frame_rate
    )
    # Copied frames lose nothing, which makes up for a quicker search. A still picture needs none.
    is_quick = share > _QUICK_FROM_SHARE or _renewal(scanned) * video.frame_rate < _STILL_RENEWAL
    return Splicing(header, copies, is_quick) if header and copies else None


def _renewal(units: set[_Unit]) -> float:
    """The size of a predicted picture, as a share of a whole one."""
    whole, predicted = ([u.size for u in units if u.is_idr == kind] for kind in (True, False))
    return fmean(predicted) / fmean(whole) if whole and predicted else 1


def _copyable_header(demuxer: Demuxer) -> h264.Header | None:
    video, codec = demuxer.video, demuxer.picture_stream.codec_context
    is_plain = (
        codec.pix_fmt == "yuv420p"
        and codec.color_range != _FULL_RANGE
        and codec.field_order in _PROGRESSIVE_FIELD_ORDERS
        and demuxer.has_display_times
        and video.orientation == Orientation()
        and video.displayed_size == video.stored_size
        and converted_colour(video) == video.colour
    )
    if not (header := demuxer.h264_header):
        return None
    sequence_ids, picture_ids = header.ids()
    is_simple = (
        len(sequence_ids) == 1
        and len(set(picture_ids)) == len(picture_ids) < h264.SEQUENCE_SET_IDS - 1
    )
    return header if is_plain and is_simple and header.profile in h264.PROFILE_NAMES else None


class _Scanner:
    def __init__(self, demuxer: Demuxer, header: h264.Header) -> None:
        self._demuxer = demuxer
        self._header = header
        self._read_ahead: list[_Unit] = []

    def units_of(self, piece: Piece) -> list[_Unit] | None:
        """The packets around a piece, or None if one is not a picture under the header's sets."""
        start, end = piece.whole[:2]
        self._demuxer.seek_towards(start)
        units, beyond = self._read_ahead, 0
        for packet in self._demuxer:
            if packet.stream_index != self._demuxer.video.stream_index:
                continue
            seconds = self._demuxer.packet_seconds(packet)
            if seconds is None or packet.pts is None or packet.is_corrupt:
                return None
            # Before the piece, only a key frame can bring in parameter sets that still matter.
            matters = packet.is_keyframe or seconds > start - 1
            kinds = self._header.kinds_in(bytes(packet)) if matters else set()
            if kinds is None:
                return None
            if (is_idr := h264.IDR_SLICE in kinds) and seconds <= start:
                units.clear()
            units.append(_Unit(seconds, is_idr, packet.size))
            if (beyond := beyond + (seconds >= end)) > _MOST_REORDERING:
                break
        self._read_ahead = units[-4 * _MOST_REORDERING :]
        return units


def _longest_copy(units: list[_Unit], start: float, end: float) -> Copy | None:
    opening = max((unit.seconds for unit in units if unit.seconds <= start), default=-1)
    shown = sorted(unit.seconds for unit in units if opening <= unit.seconds < end)
    ranks = {seconds: rank for rank, seconds in enumerate(shown)}
    if len(ranks) < len(shown):
        return None
    # An encoded edge of a single picture would be an IDR picture right before another.
    starts = (n for n, unit in enumerate(units) if unit.is_idr and ranks.get(unit.seconds, 1) != 1)
    if (first := next(starts, None)) is None:
        return None
    base = latest = ranks[units[first].seconds]
    count = 0
    for taken, unit in enumerate(units[first:], 1):
        if ranks.get(unit.seconds, -1) < base:
            break
        latest = max(latest, ranks[unit.seconds])
        if latest == base + taken - 1 and latest != len(shown) - 2 and not unit.is_idr:
            count = taken
    if not count or (base and shown[base + count - 1] - shown[base] < _SHORTEST_LATE_COPY_SECONDS):
        return None
    following = shown[base + count :]
    return Copy(
        [unit.seconds for unit in units[first : first + count]], following[0] if following else None
    )
