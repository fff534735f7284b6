from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

import skimreel
from tests.corpora import ground, with_discs
from tests.footage import HEIGHT, WIDTH, make_video
from tests.jobs import command
from tests.playback import play

METHODS = ["gaze", "itti", "spectral", "frequency", "rbd", "multiview", "deep-shallow"]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_a_disc_and_survives_odd_pictures(method):
    picture, mask = with_discs(ground((320, 240)), (0.3, 0.4), radius=0.06)
    saliency = skimreel.saliency_map(picture, method=method)
    assert saliency[mask].mean() > 0.4
    assert saliency[mask].mean() > 4 * saliency[~mask].mean()
    rng = np.random.default_rng(0)
    for odd in (
        np.zeros((40, 30, 3)),
        rng.integers(0, 256, (1, 1, 3)),
        rng.integers(0, 256, (3, 900, 3)),
    ):
        saliency = skimreel.saliency_map(odd.astype(np.uint8), method=method)
        assert saliency.shape == odd.shape[:2]
        assert 0 <= saliency.min() <= saliency.max() <= 1.0001


@pytest.mark.parametrize("name", ["white", "sky", "brick", "grass", "gravel"])
def test_the_default_invents_no_object(name):
    drawn = {
        "white": np.full((300, 400), 255),
        "sky": np.linspace((60, 120, 220), (200, 220, 250), 300)[:, None],
    }
    pixels = drawn[name] if name in drawn else getattr(data, name)()
    picture = Image.fromarray(pixels.astype(np.uint8)).resize((400, 300)).convert("RGB")
    assert skimreel.saliency_map(np.asarray(picture)).mean() < 0.03


@pytest.mark.parametrize("places", [[(0.1, 0.13)], [(0.9, 0.86)], [(0.2, 0.5), (0.82, 0.3)]])
def test_the_default_finds_objects_in_corners_and_in_pairs(places):
    grass = Image.fromarray(data.grass() // 2).resize((400, 300)).convert("RGB")
    picture, mask = with_discs(grass, places)
    saliency = skimreel.saliency_map(picture)
    assert min(saliency[with_discs(grass, place)[1]].mean() for place in places) > 0.7
    assert saliency[~mask].mean() < 0.05


def test_rbd_tells_a_sharp_subject_from_a_blur_of_its_colours():
    rng = np.random.default_rng(0)
    grain = rng.uniform(112, 124, (225, 300, 1)).repeat(3, axis=2)
    _, mask = with_discs(ground((300, 225)), (0.35, 0.5), radius=0.15)
    saliency = skimreel.saliency_map(np.uint8(np.where(mask[..., None], grain, 118)), method="rbd")
    assert saliency[mask].mean() > 0.7
    assert saliency[~mask].mean() < 0.1


@pytest.mark.parametrize("method", ["rbd", "deep-shallow"])
@pytest.mark.parametrize(("widths", "level"), [((0, 90), 0), ((40, 0), 0), ((8, 8), 255)])
def test_bars_and_frames_leave_a_map_as_it_was(method, widths, level):
    picture, _ = with_discs(
        Image.fromarray(data.grass()[:240, :320] // 2 + 60).convert("RGB"), (0.3, 0.4)
    )
    margins = [(width, width) for width in widths]
    framed = np.pad(picture, [*margins, (0, 0)], constant_values=level)
    plain = np.pad(skimreel.saliency_map(picture, method=method), margins)
    assert np.abs(skimreel.saliency_map(framed, method=method) - plain).mean() < 0.02


@pytest.mark.parametrize("box", [np.s_[45:195, 60:260], np.s_[24:216, 32:288]])
def test_a_box_on_a_plain_ground_is_no_framed_picture(box):
    picture = np.full((240, 320, 3), 255, np.uint8)
    picture[box] = 200, 60, 40
    assert skimreel.saliency_map(picture)[box].mean() > 0.7


def test_pictures_are_mapped_as_they_are_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    pixels, mask = with_discs(Image.new("RGB", (160, 100), (10, 30, 20)), (0.25, 0.35))
    picture, exif = Image.fromarray(pixels), Image.Exif()
    exif[274] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save("in/turned.JPG", exif=exif)
    picture.save("in/plain.webp")
    picture.convert("L").save("in/grey.png")
    Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 257).save("in/deep.png")
    hidden = np.random.default_rng(0).integers(0, 256, pixels.shape, np.uint8)
    Image.fromarray(
        np.dstack([np.where(mask[..., None], pixels, hidden), np.uint8(255) * mask])
    ).save("in/alpha.png")
    Path("in/broken.png").write_text("no")
    result = command("map", "in", "--out", "in/maps")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "broken.png: this is no JPEG, PNG" in result.stderr
    for name in ("turned", "plain", "grey", "deep", "alpha"):
        saved = Image.open(f"in/maps/{name}.png")
        assert (saved.mode, saved.size) == ("L", (160, 100))
        assert np.abs(np.asarray(saved) / 255 - mask).mean() < 0.03, name


def test_no_map_replaces_a_picture_or_another_map(tmp_path):
    for name in ("a.png", "a.jpg"):
        ground((32, 32)).save(tmp_path / name)
    with pytest.raises(skimreel.SkimreelError, match="is an input"):
        skimreel.write_maps(tmp_path / "a.png", out=tmp_path, force=True)
    with pytest.raises(skimreel.UsageError, match="same name"):
        skimreel.write_maps(tmp_path, out=tmp_path / "maps")


@pytest.mark.parametrize("method", [None, "frequency"])
def test_a_videos_maps_follow_its_subject_across_a_cut(tmp_path, method):
    def draw(_, seconds):
        return with_discs(ground((WIDTH, HEIGHT)), (0.2 if seconds < 1 else 0.8, 0.5))[0]

    video = make_video(tmp_path / "v.mp4", seconds=2, draw=draw)
    skimreel.write_maps(video, out=tmp_path / "maps.npz", method=method)
    with np.load(tmp_path / "maps.npz") as saved:
        times, across = saved["times"], saved["maps"].sum(axis=1)
    assert times == pytest.approx(np.arange(16) / 8)
    assert across.argmax(axis=1) / across.shape[1] == pytest.approx(
        np.where(times < 1, 0.2, 0.8), abs=0.06
    )
    skimreel.write_maps(video, out=tmp_path / "overlay.mp4", method=method)
    overlay, source = play(tmp_path / "overlay.mp4"), play(video)
    assert overlay.times == pytest.approx(source.times)
    change = np.abs(overlay.frames[5].astype(int) - source.frames[5]).sum(axis=2)
    assert change[49:59, 33:43].mean() > 3 * change[:, WIDTH // 2 :].mean()
