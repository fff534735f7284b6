"""What the sizes of coded frames tell without decoding them.

A frame is coded as its difference from others, so motion makes it larger, and a cut far larger.
"""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from skimreel.arrays import Floats
from skimreel.media.skim.read import Packets
from skimreel.media.skim.skipping import CLOSEST_KEY_FRAMES_SECONDS
from skimreel.saliency.motion import motion_level
from skimreel.saliency.series import moving_mean
from skimreel.saliency.shots import Cut
from skimreel.saliency.watching import Seen

_CHANGE_PER_RENEWAL = 3  # mean levels, when a key frame's worth of bytes comes each second
_NEIGHBOURS = 5
_RHYTHM_FRAMES = 40
_MOST_RIVALS = 3
_CUT_CONTRAST = 2.0
_CUT_SIZE = 0.25  # of a key frame
_SMALLEST_KEY_FRAME = 0.5  # of the usual one: a black frame is no yardstick


def with_estimated_motion(seen: Seen, packets: Packets) -> Seen:
    rate, ticks = seen.clip.frame_rate, seen.change.size
    if packets.is_key.all() or not packets.is_key.any():
        # Sizes say nothing of motion here. A change happened while the picture before was held.
        held = max(round(CLOSEST_KEY_FRAMES_SECONDS * rate), 1)
        change = np.convolve(seen.change.ravel(), np.ones(held) / held)[held - 1 :]
    else:
        places = np.ceil(packets.seconds * rate).astype(int).clip(0, ticks - 1)
        renewal = np.bincount(places, _relative_sizes(packets) * ~packets.is_key, ticks) * rate
        change = _CHANGE_PER_RENEWAL * renewal
    action = seen.action
    if action is not None:
        action = motion_level(moving_mean(change, 3).reshape(*action.shape, -1).mean(axis=2))
    return replace(seen, change=change.reshape(seen.change.shape), action=action)


def estimated_cuts(packets: Packets) -> list[Cut]:
    """Frames that dwarf their neighbours, and key frames that come before they are due."""
    if packets.is_key.sum() < 2:
        return []
    sizes = _relative_sizes(packets) * ~packets.is_key
    around = sliding_window_view(np.pad(sizes, _NEIGHBOURS), 2 * _NEIGHBOURS + 1)
    largest = np.maximum(around[:, :_NEIGHBOURS].max(axis=1), around[:, -_NEIGHBOURS:].max(axis=1))
    is_cut = (sizes > _CUT_SIZE) & (sizes > _CUT_CONTRAST * largest)
    # VP8 and its successors spend more on a frame every so often, with no cut.
    for place in np.flatnonzero(is_cut):
        rivals = sizes[max(place - _RHYTHM_FRAMES, 0) : place + _RHYTHM_FRAMES]
        is_cut[place] = (rivals > sizes[place] / _CUT_CONTRAST).sum() <= _MOST_RIVALS
    keys = np.flatnonzero(packets.is_key)
    intervals = np.diff(keys)
    is_cut[keys[1:]] = intervals < np.quantile(intervals, 0.9, method="higher") - _NEIGHBOURS
    latest_before = np.maximum.accumulate(np.r_[0, packets.seconds[:-1]])
    is_cut &= packets.seconds > latest_before
    return list(map(Cut, latest_before[is_cut].tolist(), packets.seconds[is_cut].tolist()))


def _relative_sizes(packets: Packets) -> Floats:
    places = np.flatnonzero(packets.is_key)
    key_sizes = packets.sizes[places]
    key_sizes = np.maximum(key_sizes, _SMALLEST_KEY_FRAME * np.median(key_sizes))
    return np.asarray(packets.sizes / np.interp(np.arange(len(packets.sizes)), places, key_sizes))
