from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skimreel
from tests.footage import make_video, picture
from tests.jobs import edited, reel_of
from tests.playback import frame_number, play

SPANS = [(0.6, 3.4), (9.2, 11.6)]
NUMBERS = [*range(15, 85), *range(230, 290)]
STRUCTURES = {
    "pyramid.mp4": {"x264-params": "bframes=3:b-adapt=0"},
    "baseline.mp4": {"profile": "baseline"},
    "other_id.mkv": {"x264-params": "sps-id=1:bframes=5:b-adapt=0:keyint=17:slices=2"},
    "start_codes.ts": {"profile": "main"},
}


@pytest.mark.parametrize(
    ("name", "codecs"),
    [
        ("r.mp4", ["h264", "aac"]),
        ("r.MOV", ["h264", "aac"]),
        ("r.mkv", ["h264", "aac"]),
        ("r.webm", ["vp9", "opus"]),
    ],
)
def test_each_container_has_the_frames_the_sync_and_a_chapter_a_piece(
    video, analysis, name, codecs
):
    reel = reel_of(video, SPANS, analysis=analysis, name=name)
    assert reel.codecs == codecs
    assert reel.numbers == NUMBERS
    assert reel.sync_errors.max() < 0.01
    assert [c["start"] * c["time_base"] for c in reel.chapters] == pytest.approx([0, 2.8], abs=0.01)
    with av.open(name) as container:
        assert container.duration / av.time_base == pytest.approx(5.2, abs=0.05)


def test_the_last_of_200_pieces_is_as_well_in_sync_as_the_first(tmp_path):
    rate = Fraction(24000, 1001)
    video = make_video(
        tmp_path / "long.mp4", seconds=202, rate=rate, event=None, tracks=[{"rate": 44100}]
    )
    rng = np.random.default_rng(0)
    spans = [(n - rng.uniform(0.1, 0.3), n + rng.uniform(0.2, 0.4)) for n in range(1, 201)]
    reel = reel_of(video, spans)
    # A flash waits for the next frame, so the beep leads it by a known time.
    leads = np.array([float(np.ceil(n * rate) / rate - n) for n in range(1, 201)])
    assert reel.flashes - reel.beeps == pytest.approx(leads, abs=0.003)


@pytest.fixture(scope="module", params=STRUCTURES)
def structured(request, tmp_path_factory):
    video = make_video(
        tmp_path_factory.mktemp("h264") / request.param,
        options=STRUCTURES[request.param],
        tracks=[],
    )
    return video, skimreel.analyze(video)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 299), st.integers(1, 90)), min_size=1, max_size=4))
def test_any_spans_in_any_order_are_exact_from_the_start_and_after_a_seek(structured, cuts):
    video, analysis = structured
    ranges = [range(first, min(first + count, 300)) for first, count in cuts]
    numbers = [number for each in ranges for number in each]
    reel = reel_of(video, [(each.start / 25, each.stop / 25) for each in ranges], analysis=analysis)
    assert reel.numbers == numbers
    assert reel.times == pytest.approx(np.arange(len(numbers)) / 25)
    with av.open(video.with_name("reel.mp4")) as container:
        for place in range(len(numbers) - 1, -1, -23):
            container.seek(place * av.time_base // 25)
            frame = next(f for f in container.decode(video=0) if f.time > place / 25 - 0.01)
            assert frame_number(frame.to_ndarray(format="rgb24")) == numbers[place]


def test_whole_groups_are_copied_untouched(structured):
    video, analysis = structured
    source = play(video).frames

    def untouched(**options):
        reel = reel_of(video, SPANS, analysis=analysis, **options)
        return np.mean(
            [np.array_equal(f, source[n]) for f, n in zip(reel.frames, NUMBERS, strict=True)]
        )

    assert untouched() > 0.7
    assert untouched(reencode=True) == untouched(quality=23) == 0


def test_a_jump_within_a_shot_costs_no_key_frame(tmp_path):
    video = make_video(tmp_path / "still.mp4", options={"g": "900"}, event=None, tracks=[])
    reel = reel_of(video, [(0, 1), (2, 3), (5, 6), (8, 9)])
    assert reel.numbers == [25 * start + n for start in (0, 2, 5, 8) for n in range(25)]
    with av.open(tmp_path / "reel.mp4") as container:
        keys = [round(25 * p.pts * p.time_base) for p in container.demux() if p.is_keyframe]
    assert keys[0] == 0
    assert max(keys) <= 25


def test_every_parameter_set_is_in_the_header_under_its_own_id(structured, tmp_path):
    video, analysis = structured
    skimreel.summarize(video, from_=edited(analysis, SPANS), out=tmp_path / "reel.mp4")
    with av.open(tmp_path / "reel.mp4") as container:
        stream = container.streams.video[0]
        av.logging.set_level(av.logging.INFO)
        with av.logging.Capture() as log:
            tracer = av.BitStreamFilterContext("trace_headers", stream)
            header_lines = len(log)
            for packet in container.demux(stream):
                tracer.filter(packet if packet.size else None)
        av.logging.set_level(None)
    rows = [message.split() for *_, message in log]

    def values(name, rows):
        return [int(row[-1]) for row in rows if row[1:2] == [name]]

    header, body = rows[:header_lines], rows[header_lines:]
    declared = values("pic_parameter_set_id", header)
    assert (
        len(declared) == len(set(declared)) == len(set(values("seq_parameter_set_id", header))) == 2
    )
    assert set(values("pic_parameter_set_id", body)) == set(declared)
    assert not {7, 8} & set(values("nal_unit_type", body))


def test_a_cross_fade_keeps_the_length_and_never_shows_the_next_shot(tmp_path):
    def shots(number, time):
        pixels = picture(number, time, None)
        pixels[8:] = np.roll([220, 20, 20], int(time // 2))
        pixels[8:, int(time // 2) * 30 :][:, :30] = 0
        return pixels

    video = make_video(tmp_path / "shots.mp4", seconds=6, draw=shots)
    reel = reel_of(video, [(0, 2), (4, 6)], fade=0.8)
    red, green, blue = np.array([frame[50, 150] for frame in reel.frames], int).T
    assert len(reel.frames) == 100
    assert (red[60], blue[60]) == pytest.approx((120, 120), abs=15)
    assert (red[49], blue[71]) == pytest.approx((220, 220), abs=8)
    assert green.max() < 35


def test_clips_hold_one_piece_each(video, analysis, tmp_path):
    skimreel.summarize(video, from_=edited(analysis, SPANS), clips="clips")
    paths = sorted((tmp_path / "clips").iterdir())
    assert [path.name for path in paths] == ["clean_00-00-00.600.mp4", "clean_00-00-09.200.mp4"]
    assert [number for path in paths for number in play(path).numbers] == NUMBERS
