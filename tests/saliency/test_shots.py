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


def cuts_of(tmp_path, draw, seconds=6, options=None, fast=False, dissolving=False):
    video = make_video(
        tmp_path / "v.mp4",
        seconds=seconds,
        options=options,
        tracks=[],
        draw=lambda n, _: draw(n).astype(np.uint8),
    )
    analysis = skimreel.analyze(video, fast=fast)
    starts = [shot.start for shot in analysis.shots[1:]]
    assert analysis.dissolves == (starts if dissolving else [])
    return starts


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("structure", ["bframes=3", "scenecut=0:b-adapt=0:b-pyramid=none"])
def test_cuts_are_exact_even_on_frames_that_are_skipped(tmp_path, seed, structure):
    cuts = np.cumsum(np.random.default_rng(seed).integers(12, 50, 12))
    found = cuts_of(
        tmp_path,
        lambda n: view((n >= cuts).sum(), n),
        seconds=cuts[-1] // 25 + 2,
        options={"x264-params": structure},
    )
    assert found == pytest.approx(cuts / 25)


def test_cuts_are_found_in_an_upright_picture_between_bars(tmp_path):
    cuts, is_picture = np.array([33, 70, 111]), abs(np.arange(WIDTH) - WIDTH / 2) < WIDTH / 6

    def draw(n):
        return (view((n >= cuts).sum(), n) / 2 + 100) * is_picture[:, None]

    assert cuts_of(tmp_path, draw) == pytest.approx(cuts / 25)


def test_fast_analysis_finds_cuts_from_the_sizes_of_packets(tmp_path):
    cuts = np.array([33, 90, 161])
    options = {"x264-params": "scenecut=0:bframes=0:keyint=50"}
    found = cuts_of(tmp_path, lambda n: view((n >= cuts).sum(), n), 9, options, fast=True)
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

    assert cuts_of(tmp_path, draw, dissolving=True) == pytest.approx([3], abs=0.35)
