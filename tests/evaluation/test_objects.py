from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import skimreel
from tests.corpora import ground, with_discs

PLACES = {"a1": (0.2, 0.3), "b2": (0.7, 0.6)}
PERFECT = pytest.approx((1, 0, 1))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(pattern, drawn=lambda picture, mask: mask, *, mirrored=False):
    for name, place in PLACES.items():
        pixels = drawn(*with_discs(ground((200, 150)), place))
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
        path = Path(pattern.format(name, name.upper()))
        path.parent.mkdir(parents=True, exist_ok=True)
        (image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else image).save(path)


def photograph(picture, _):
    return picture


def negative(_, mask):
    return ~mask


def figures(**options):
    metrics = skimreel.evaluate("objects", "set", **options).metrics
    return metrics["max_f"], metrics["mae"], metrics["s_measure"]


def test_masks_score_perfectly_as_maps_and_their_negatives_do_not():
    save("set/images/{}.jpg", photograph)
    save("set/GT/{}.png")
    save("set/pred_masks/{}.png", negative)
    assert figures(scores="set/pred_masks")[1] == 1
    Path("set/pred_masks").rename("negatives")
    assert figures(scores="set/GT") == PERFECT
    own = skimreel.evaluate("objects", "set").metrics
    assert own["max_f"] > 0.9 > own["max_f_centre"]


@pytest.mark.parametrize(
    ("pictures", "masks", "others"),
    [
        ("Imgs/{}.jpg", "GT/{}.png", "edge/{}.png"),
        ("images/{}.png", "masks/{}_mask.png", "pred/{}.png"),
        ("labelled/images/{1}.JPG", "labelled/masks/{}.png", None),
        ("RGB/{}.png", "GT/{}.png", "depth/{}.jpg"),
        ("src/{}.png", "gt/{}.png", "edge_images/{}.png"),
        ("Imgs_GT/{}.jpg", "Imgs_GT/{}.png", None),
        ("{}.png", "{}_gt.png", None),
        ("{}.jpg", "{}.png", None),
    ],
)
def test_each_layout_pairs_masks_with_their_pictures(pictures, masks, others):
    save(f"set/{pictures}", photograph)
    save(f"set/{masks}")
    if others:
        save(f"set/{others}", mirrored=True)
    assert figures(method="frequency")[0] > 0.9
    for number, maps in enumerate(("{}_u2net_fuse.png", "{1}.jpg.png")):
        save(f"maps{number}/{maps}")
        assert figures(scores=f"maps{number}") == PERFECT


def test_subfolders_may_repeat_their_names():
    for part, mirrored in (("train", False), ("val", True)):
        save(f"set/{part}/images/{{}}.jpg", photograph, mirrored=mirrored)
        save(f"set/{part}/masks/{{}}.png", mirrored=mirrored)
        save(f"maps/{part.upper()}/{{}}.png", mirrored=mirrored)
    assert len(skimreel.evaluate("objects", "set", scores="maps").items()) == 4
    assert figures(scores="maps") == PERFECT
    assert figures(method="frequency")[0] > 0.9
    with pytest.raises(skimreel.SkimreelError, match="is named for both"):
        figures(scores="maps/VAL")
    Path("maps/VAL/a1.png").unlink()
    with pytest.raises(skimreel.SkimreelError, match="no map named a1, for set/val/"):
        figures(scores="maps")
    Path("set/val/images/b2.jpg").unlink()
    report = skimreel.evaluate("objects", "set", method="frequency")
    assert report.missing == ["val/masks/b2.png: no picture"]


def in_a_palette(_, mask):
    image = Image.fromarray(np.uint8(mask))
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


@pytest.mark.parametrize(
    "drawn",
    [
        in_a_palette,
        lambda _, mask: np.uint8(mask * 128),
        lambda _, mask: np.uint8(mask * (1 + np.arange(200) % 4)),
        lambda _, mask: np.uint16(mask * (1 + np.arange(200) % 4)),
        lambda _, mask: np.uint16(mask * 65535),
        lambda _, mask: np.uint8(mask[..., None] * (0, 0, 0, 255)),
    ],
)
def test_each_kind_of_mask_holds_the_same_objects(drawn):
    save("set/masks/{}.png", drawn)
    save("maps/{}.png")
    assert figures(scores="maps") == PERFECT


def test_a_map_may_be_an_opacity():
    save("set/masks/{}.png")
    save("maps/{}.png", lambda _, mask: np.uint8(mask[..., None] * (0, 0, 0, 255)))
    assert figures(scores="maps") == PERFECT


@pytest.mark.parametrize(
    ("extra", "drawn", "cause"),
    [
        ("maps/B/{}.png", negative, "A/a1.png and maps/B/a1.png: both are named for a1"),
        ("set/old_masks/{}.png", negative, "both are masks of set/images/a1.jpg"),
        ("maps/A/{}.png", photograph, "a1.png: a map must be grey"),
    ],
)
def test_what_could_be_misread_is_refused(extra, drawn, cause):
    save("set/images/{}.jpg", photograph)
    save("set/masks/{}.png")
    save("maps/A/{}.png")
    save(extra, drawn)
    with pytest.raises(skimreel.SkimreelError, match=cause):
        figures(scores="maps")
