import numpy as np
import pytest
from PIL import Image

import skimreel
from tests.footage import HEIGHT, WIDTH, make_video


def view(place, number):
    """A slow pan over a landscape of blotches."""
    blotches = np.random.default_rng(place).integers(20, 235, (6, 20, 3), np.uint8)
    wide = np.asarray(Image.fromarray(blotches).resize((3 * WIDTH, HEIGHT)))
    return wide[:, number // 2 :][:, :WIDTH].astype(float)


def cuts_of(tmp_path, draw, seconds=6):
    video = make_video(
        tmp_path / "v.mp4", seconds=seconds, tracks=[], draw=lambda n, _: draw(n).astype(np.uint8)
    )
    return [shot.start for shot in skimreel.analyze(video).shots[1:]]


@pytest.mark.parametrize("seed", range(3))
def test_cuts_are_exact_to_the_frame(tmp_path, seed):
    cuts = np.cumsum(np.random.default_rng(seed).integers(8, 50, 12))
    found = cuts_of(tmp_path, lambda n: view((n >= cuts).sum(), n), seconds=cuts[-1] // 25 + 2)
    assert found == pytest.approx(cuts / 25)


@pytest.mark.parametrize("frames", [1, 3])
def test_a_flash_is_no_cut(tmp_path, frames):
    assert (
        cuts_of(tmp_path, lambda n: view(0, n) * 0.1 + 229 if 60 <= n < 60 + frames else view(0, n))
        == []
    )


def test_a_fade_through_black_is_one_boundary(tmp_path):
    found = cuts_of(
        tmp_path, lambda n: view(int(n > 75), n) * np.clip(abs(n - 75) / 15 - 0.1, 0, 1)
    )
    assert found == pytest.approx([3], abs=0.1)


def test_a_dissolve_is_one_boundary(tmp_path):
    def draw(n):
        share = np.clip((n - 63) / 24, 0, 1)
        return (1 - share) * view(0, n) + share * view(1, n)

    assert cuts_of(tmp_path, draw) == pytest.approx([3], abs=0.35)
