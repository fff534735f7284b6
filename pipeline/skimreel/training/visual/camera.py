"""Filming a take with a simulated camera, so that the motion of its subjects is known."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from scipy.ndimage import gaussian_filter
from torch.nn import functional

from skimreel.arrays import Floats, Pixels
from skimreel.evaluation.fixations import density
from skimreel.model import ClipFormat
from skimreel.saliency.motion import motion_level, pixel_changes
from skimreel.training.visual.cards import Lettering
from skimreel.training.visual.corpora import Take
from skimreel.training.visual.grading import as_in_a_film
from skimreel.training.visual.network import GAZE_SIZE
from skimreel.xclip.encoders import PICTURE_SIZE

_CLIP = ClipFormat()
_MIDDLE = _CLIP.frames // 2
_PICTURE_ASPECT = 1.5
_FEWEST_FIXATIONS = 8


@dataclass(frozen=True)
class Example:
    clip: Pixels
    middle: Pixels
    teacher_view: Pixels
    action: Floats  # by pair of frames; NaN where the footage's own camera moves
    gaze: Floats  # all zero where there are no fixations


class Camera:
    def __init__(self, lettering: Lettering, rng: np.random.Generator) -> None:
        self._lettering = lettering
        self._rng = rng
        self._last_clip = np.zeros((_CLIP.frames, *_CLIP.size[::-1], 3), np.uint8)

    def film(self, take: Take) -> Example:
        rng = self._rng
        frames, fixations = take.frames, take.fixations
        if not take.concept and rng.random() < 0.5:
            frames = frames[:, :, ::-1]
            fixations = None if fixations is None else fixations * (-1, 1) + (1, 0)
        scale = rng.uniform(0.55 if fixations is None and not take.concept else 0.8, 1.15)
        extent = np.minimum(scale * np.exp(rng.normal(0, 0.08, 2)), 1)
        corner = rng.random(2) * (1 - extent)
        picture = Image.fromarray(frames[len(frames) // 2])
        box = tuple((np.r_[corner, corner + extent] * (picture.size * 2)).tolist())
        teacher_view = np.asarray(picture.resize(PICTURE_SIZE, box=box))

        gaze = _density(np.empty((0, 2)) if fixations is None else (fixations - corner) / extent)
        # What is added to a take would have drawn its viewers' gaze elsewhere.
        is_staged = not (gaze.any() or take.concept)
        may_move = not gaze.any() or len(frames) == 1
        clip, action = self._shoot(frames, corner, extent, is_staged=is_staged, may_move=may_move)
        middle = picture.resize(_CLIP.middle_size, Image.Resampling.BOX, box)
        if is_staged:
            middle = as_in_a_film(middle, self._lettering, rng)
        return Example(clip, np.asarray(middle), teacher_view, action, gaze)

    def _shoot(
        self, frames: Pixels, corner: Floats, extent: Floats, *, is_staged: bool, may_move: bool
    ) -> tuple[Pixels, Floats]:
        rng = self._rng
        size = np.round(1.3 * np.array(_CLIP.size) / extent).astype(int)
        small = [
            Image.fromarray(frame).resize(size.tolist(), Image.Resampling.BOX) for frame in frames
        ]
        scene = np.array(small * (_CLIP.frames // len(small)))
        if is_staged and rng.random() < 0.25:
            self._add_sprite(scene)
        source = torch.from_numpy(scene).permute(0, 3, 1, 2).float() * min(rng.uniform(0.25, 2), 1)

        def render(grid: Floats) -> Pixels:
            in_source = torch.from_numpy((grid + 0.5) * extent + corner).float() * 2 - 1
            view = functional.grid_sample(source, in_source, "bilinear", "reflection", False)
            return view.round().byte().permute(0, 2, 3, 1).contiguous().numpy()

        axes = [(np.arange(side) + 0.5) / side - 0.5 for side in _CLIP.size]
        grid = np.tile(np.stack(np.meshgrid(*axes), axis=2), (_CLIP.frames, 1, 1, 1))
        gestures = int(rng.integers(0, 4)) if is_staged and len(frames) == 1 else 0
        seed = int(rng.integers(2**31))
        clip = render(self._with_gestures(grid, gestures, seed))
        changes = pixel_changes(np.concatenate([clip[:1], clip]))
        action = motion_level(changes.reshape(_CLIP.frames // 2, -1).mean(axis=1))
        if len(frames) > 1 and (changes.max(axis=0) > 6).mean() > 0.5:
            action[:] = np.nan
        if may_move and rng.random() < 0.55:
            clip = render(self._with_gestures(self._with_camera_move(grid), gestures, seed))
        return self._edited(clip, action)

    def _path(self, rng: np.random.Generator, speed: float, shake: float) -> Floats:
        """Two coordinates by frame, which pass through zero at the middle one."""
        steps = rng.normal(0, speed, 2) + gaussian_filter(
            rng.normal(0, shake, (_CLIP.frames, 2)), (1, 0)
        )
        if rng.random() < 0.4:
            start, end = np.sort(rng.integers(-4, _CLIP.frames + 4, 2)).clip(0)
            steps[:start] = steps[end:] = 0
        path = np.cumsum(steps, axis=0)
        return np.asarray(path - path[_MIDDLE])[:, None, None]

    def _with_camera_move(self, grid: Floats) -> Floats:
        rng = self._rng
        speed = 10 ** rng.uniform(-2.8, -1.4)
        zoom = self._path(rng, speed * rng.random(), 0)[..., :1]
        return np.asarray(grid * np.exp(zoom) + self._path(rng, speed, speed * rng.uniform(0, 2)))

    def _with_gestures(self, grid: Floats, count: int, seed: int) -> Floats:
        """Parts of a still are made to sway, the same way whatever the camera does."""
        rng = np.random.default_rng(seed)
        moved = grid.copy()
        for _ in range(count):
            distance = (grid - rng.normal(0, 0.18, 2)) / rng.uniform(0.05, 0.3, 2)
            weight = np.exp(-(np.square(distance).sum(axis=3, keepdims=True) ** 2))
            speed = 10 ** rng.uniform(-2.5, -1.3)
            moved += weight * self._path(rng, speed / 2, 3 * speed)
        return moved

    def _add_sprite(self, scene: Pixels) -> None:
        rng = self._rng
        height, width = scene.shape[1:3]
        rows, columns = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
        look = (
            scene[0, ::-1, ::-1].copy() if rng.random() < 0.7 else rng.integers(0, 256, (1, 1, 3))
        )
        speed, radii = 10 ** rng.uniform(-2.2, -0.8), rng.uniform(0.04, 0.3, 2)
        path = self._path(rng, speed / 2, 2 * speed)[:, 0, 0] + rng.uniform(0.2, 0.8, 2)
        for frame, (x, y) in zip(scene, path, strict=True):
            inside = ((columns - x) / radii[0]) ** 4 + ((rows - y) / radii[1]) ** 4 < 1
            carried = np.roll(look, (round(y * height), round(x * width)), axis=(0, 1))
            np.copyto(frame, carried, "unsafe", inside[..., None])

    def _edited(self, clip: Pixels, action: Floats) -> tuple[Pixels, Floats]:
        """A cut to another shot, or a fade, changes every pixel and is no action."""
        rng, other = self._rng, self._last_clip
        self._last_clip = clip.copy()
        draw = rng.random()
        if draw < 0.2:
            length = int(rng.integers(1, _MIDDLE - 1))
            frames = np.arange(length) if draw < 0.1 else np.arange(-length, 0)
            clip[frames] = other[_MIDDLE]
            is_replaced = np.isin(np.arange(_CLIP.frames), frames % _CLIP.frames)
            action *= ~is_replaced.reshape(-1, 2).all(axis=1)
        elif draw < 0.25:
            fade = np.linspace(rng.uniform(-1, 0.5), 2, _CLIP.frames).clip(0, 1)[
                :: rng.choice([-1, 1])
            ]
            clip = (clip * fade[:, None, None, None]).astype(np.uint8)
            action *= fade[::2]
        return clip, action


def _density(fixations: Floats) -> Floats:
    inside = fixations[((fixations >= 0) & (fixations < 1)).all(axis=1)]
    gaze = density(inside, GAZE_SIZE[::-1], _PICTURE_ASPECT)
    return gaze / gaze.max() if len(inside) >= _FEWEST_FIXATIONS else 0 * gaze
