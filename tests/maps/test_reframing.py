from itertools import count

import numpy as np
import pytest
from PIL import Image

import skimreel
from skimreel.records import Keyframe
from tests.analyses import span
from tests.corpora import with_discs
from tests.footage import make_video
from tests.jobs import edited
from tests.playback import play

SIZE = (320, 180)
TWO_SHOTS = {"shots": [span(0, 3), span(3, 6)]}


def filmed(folder, places_at, *, seconds=6, finish=None, edits=None, aspect="9:16", **options):
    """The ground's blue rises from left to right, so each frame tells where its crop lies."""

    def draw(_, time):
        ground = np.zeros((SIZE[1], SIZE[0], 3), np.uint8) + np.uint8([50, 110, 0])
        ground[..., 2] = np.linspace(30, 222, SIZE[0])
        places = [(x, 0.5) for x in places_at(float(time))]
        frame = with_discs(Image.fromarray(ground), places, 0.06)[0]
        return finish(frame) if finish else frame

    video = make_video(folder / "v.mp4", seconds=seconds, draw=draw)
    analysis = edited(skimreel.analyze(video), [(0, seconds)]).model_copy(update=edits)
    skimreel.summarize(
        video, from_=analysis, aspect=aspect, out=folder / "reel.mp4", quality=8, **options
    )
    return play(folder / "reel.mp4", size=(100, 180))


def barred(widths, level=0):
    return lambda frame: np.pad(frame, (widths, (0, 0), (0, 0)), constant_values=level)


def with_logo_and_subtitle(frame):
    frame = barred((30, 30))(frame)
    frame[6:16, 20:60] = frame[220:230, 100:220] = 255
    return frame


def middles(frames):
    return np.array([(frame[10:30, :, 2].mean() - 30) / 192 for frame in frames])


def disc_shares(frames):
    return np.array(
        [(frame[..., 0] > 180).sum() / (np.pi * (0.06 * SIZE[0]) ** 2) for frame in frames]
    )


def test_the_crop_holds_still_on_a_subject_that_only_fidgets(tmp_path):
    reel = filmed(tmp_path, lambda t: [0.75 + 0.02 * np.sin(5 * t)])
    assert reel.size == (102, 180)
    assert np.ptp(middles(reel.frames)) < 0.004
    assert disc_shares(reel.frames).min() > 0.9


@pytest.mark.parametrize("edits", [None, TWO_SHOTS | {"dissolves": [3]}])
def test_the_crop_follows_a_walk_smoothly(tmp_path, edits):
    reel = filmed(tmp_path, lambda t: [np.interp(t, (1, 5), (0.15, 0.85))], edits=edits)
    steps = np.diff(middles(reel.frames))
    assert -0.003 < steps.min() < steps.max() < 0.02
    assert disc_shares(reel.frames).min() > 0.9


def test_the_crop_jumps_exactly_at_a_cut(tmp_path):
    reel = filmed(tmp_path, lambda t: [0.2 if t < 3 else 0.8], edits=TWO_SHOTS)
    assert disc_shares(reel.frames).min() > 0.9
    assert np.flatnonzero(np.abs(np.diff(middles(reel.frames))) > 0.004).tolist() == [74]


@pytest.mark.parametrize("apart", [0.33, 0.6])
def test_the_crop_takes_one_of_two_subjects_and_not_the_gap(tmp_path, apart):
    reel = filmed(tmp_path, lambda t: [0.5 - apart / 2, 0.5 + apart / 2], seconds=2)
    assert np.abs(middles(reel.frames) - 0.5).min() > apart / 2 - 0.1
    assert disc_shares(reel.frames).min() > 0.9


def test_a_square_crop_does_not_cut_through_two_subjects(tmp_path):
    reel = filmed(tmp_path, lambda t: [0.255, 0.745], seconds=2, aspect="1:1")
    assert max(frame[:, [0, -1], 0].max() for frame in reel.frames) < 120
    assert min(frame[..., 0].max() for frame in reel.frames) > 200


def test_key_frames_beside_the_reel_do_not_change_it(tmp_path):
    def walk(seconds):
        return [np.interp(seconds, (1, 5), (0.15, 0.85))]

    edits = {"summary": [span(2, 4)], "keyframes": [Keyframe(time=t, score=1) for t in (1.9, 4.1)]}
    alone, beside = (
        filmed(tmp_path, walk, edits=edits, force=True, keyframes=stills)
        for stills in (None, tmp_path / "stills")
    )
    assert np.array_equal(alone.frames, beside.frames)


@pytest.mark.parametrize(
    "finish", [barred((30, 30)), barred((12, 48)), barred((30, 30), 28), with_logo_and_subtitle]
)
def test_bars_are_left_out_and_key_frames_get_the_same_crop(tmp_path, finish):
    reel = filmed(
        tmp_path,
        lambda t: [0.25],
        seconds=2,
        finish=finish,
        keyframes=tmp_path / "stills",
        height=320,
    )
    assert reel.size == (180, 320)
    assert min(frame[[0, -1], :, 1].min() for frame in reel.frames) > 80
    still = Image.open(next((tmp_path / "stills").iterdir())).resize((100, 180))
    assert np.abs(np.asarray(still, int) - reel.frames[0]).mean() < 3


@pytest.mark.parametrize("lit", [np.s_[65:115], np.s_[35:145, 60:260]], ids=["band", "screen"])
def test_something_lit_in_the_dark_is_not_enlarged(tmp_path, lit):
    def darken(frame):
        dark = np.zeros_like(frame)
        dark[lit] = frame[lit]
        return dark

    assert filmed(tmp_path, lambda t: [0.5], seconds=1, finish=darken).size == (102, 180)


def test_bars_do_not_outlast_a_dissolve(tmp_path):
    numbers, is_picture = count(), abs(np.arange(SIZE[0]) - 160)[:, None] < 55

    def finish(frame):
        return frame * is_picture if next(numbers) < 75 else frame

    edits = TWO_SHOTS | {"dissolves": [3]}
    reel = filmed(tmp_path, lambda t: [0.5 if t < 3 else 0.15], edits=edits, finish=finish)
    assert disc_shares(reel.frames).min() > 0.9


@pytest.mark.parametrize(
    ("aspect", "size"), [("1:1", (108, 108)), ("4x5", (86, 108)), ("2.4", (192, 80))]
)
def test_other_shapes_with_fades_and_clips(video, analysis, aspect, size):
    spans = edited(analysis, [(6, 8), (1, 3)])
    skimreel.summarize(video, from_=spans, aspect=aspect, fade=0.5, out="reel.mp4", clips="clips")
    reel = play("reel.mp4")
    assert (reel.size, len(reel.frames)) == (size, 100)
    assert [play(clip).size for clip in video.parent.glob("clips/*")] == [size] * 2
