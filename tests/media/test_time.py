from fractions import Fraction
from math import ceil

import av
import numpy as np
import pytest

import skimreel
from tests.footage import SECONDS, make_video
from tests.jobs import assert_finds_the_event, reel_of

SPANS = [(0.6, 2.4), (5.6, 6.4), (9.6, 11.6)]
MP2 = [{"codec": "mp2"}]
FILES = {
    "film_rate.mp4": {"rate": "24000/1001", "tracks": [{"rate": 44100}]},
    "ntsc.mkv": {"rate": "30000/1001"},
    "starts_after_an_hour.ts": {"origin": 3600},
    "clock_wraps.ts": {"origin": 2**33 // 90000 - 5},
    "starts_late.mp4": {"origin": 4},
    "starts_late.mkv": {"origin": 40},
    "sound_starts_early.mkv": {"origin": 3, "tracks": [{"spans": [(-2.5, SECONDS)]}]},
    "sound_starts_late.mp4": {"tracks": [{"spans": [(0.7, SECONDS)]}]},
    "gap_in_the_sound.mkv": {"tracks": [{"spans": [(0, 3), (4.5, SECONDS)]}]},
    "gap_in_the_sound.ts": {"tracks": [{"spans": [(0, 3), (4.5, SECONDS)]}]},
    "one_key_frame.mp4": {"options": {"x264-params": "keyint=infinite:scenecut=0"}},
    "intra_refresh.mp4": {"options": {"x264-params": "intra-refresh=1:keyint=40"}},
    "intra_refresh.ts": {"options": {"x264-params": "intra-refresh=1:keyint=40"}},
    "picture_starts_late.ts": {"origin": 14, "tracks": [{"spans": [(-13, SECONDS)]}]},
    "open_groups.mp4": {"options": {"x264-params": "open-gop=1:b-adapt=0"}},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+delay_moov"}},
    "no_duration.mkv": {"container_options": {"live": "1"}},
    "program_stream.mpg": {"codec": "mpeg2video", "tracks": MP2, "stream": {"max_b_frames": 2}},
    "b_frames.avi": {
        "codec": "mpeg4",
        "tracks": [{"codec": "pcm_s16le"}],
        "stream": {"max_b_frames": 2},
    },
    "h264.avi": {"tracks": []},
    "flash.flv": {},
    "windows.wmv": {"codec": "wmv2", "tracks": []},
    "bare.h264": {"tracks": []},
    "vp8.webm": {"codec": "libvpx", "tracks": [{"codec": "libopus"}]},
}


@pytest.mark.parametrize("name", FILES)
def test_event_frames_and_sync_are_right(tmp_path, name):
    video = make_video(tmp_path / name, **FILES[name])
    rate = Fraction(FILES[name].get("rate", 25))
    analysis = skimreel.analyze(video)
    assert analysis.source.duration == pytest.approx(SECONDS, abs=0.05)
    assert_finds_the_event(analysis)
    reel = reel_of(video, SPANS, analysis=analysis)
    assert reel.numbers == [
        n for a, b in SPANS for n in range(ceil(a * rate - 1e-6), ceil(b * rate - 1e-6))
    ]
    assert np.diff(reel.times) == pytest.approx(float(1 / rate), abs=1e-4)
    if FILES[name].get("tracks") != []:
        assert reel.sync_errors.max() < 0.045


@pytest.mark.parametrize("name", [*FILES, "all_key_frames.mov"])
def test_fast_analysis_finds_the_same_event(tmp_path, name):
    all_key_frames = {"codec": "png", "stream": {"pix_fmt": "rgb24"}, "tracks": []}
    analysis = skimreel.analyze(
        make_video(tmp_path / name, **FILES.get(name, all_key_frames)), fast=True
    )
    assert analysis.source.duration == pytest.approx(SECONDS, abs=0.1)
    assert_finds_the_event(analysis)


def test_variable_rate_keeps_its_times(tmp_path):
    times = [Fraction(n, 5) for n in range(25)] + [5 + Fraction(n, 25) for n in range(175)]
    video = make_video(tmp_path / "variable.mp4", times=times)
    analysis = skimreel.analyze(video)
    assert_finds_the_event(analysis)
    for options in ({}, {"reencode": True}):
        reel = reel_of(video, [(1.52, 3), (4.4, 6.4)], analysis=analysis, **options)
        assert reel.numbers == [*range(7, 15), *range(22, 60)]
        assert reel.times[:3] == pytest.approx([0, 0.08, 0.28])
        assert reel.sync_errors.max() < 0.045


def test_a_gap_in_the_picture_holds_the_last_frame(tmp_path):
    times = [Fraction(n, 25) for n in range(300) if not 50 < n < 125]
    video = make_video(tmp_path / "gap.mkv", times=times)
    analysis = skimreel.analyze(video)
    assert_finds_the_event(analysis)
    assert reel_of(video, [(3, 4), (4.8, 5.2)], analysis=analysis).numbers == [
        50,
        50,
        *range(51, 56),
    ]


@pytest.mark.parametrize("name", ["reel.mp4", "reel.mkv"])
@pytest.mark.parametrize("rate", ["1/5", "25"])
def test_a_picture_held_at_the_end_lasts_as_long_as_its_piece(tmp_path, rate, name):
    times = [Fraction(n, 25) for n in range(300) if not 50 < n < 250] if rate == "25" else None
    video = make_video(tmp_path / "held.mp4", seconds=15, rate=rate, times=times, tracks=[])
    reel_of(video, [(1, 7)], name=name)
    with av.open(tmp_path / name) as container:
        assert container.duration / av.time_base == pytest.approx(6, abs=0.05)


def test_one_picture_over_a_soundtrack_lasts_as_long_as_the_sound(tmp_path):
    analysis = skimreel.analyze(make_video(tmp_path / "still.mp4", times=[0]), length="4s")
    assert analysis.source.duration == pytest.approx(SECONDS, abs=0.05)
    assert_finds_the_event(analysis)


@pytest.mark.parametrize("second_origin", [0, 5000])
def test_spliced_broadcasts_play_on_across_the_jump(tmp_path, second_origin):
    first = make_video(tmp_path / "a.ts", seconds=5, event=None, origin=100)
    second = make_video(tmp_path / "b.ts", seconds=7, event=(2, 4), origin=second_origin)
    video = tmp_path / "joined.ts"
    video.write_bytes(first.read_bytes() + second.read_bytes())
    analysis = skimreel.analyze(video)
    assert analysis.source.duration == pytest.approx(12, abs=0.15)
    assert_finds_the_event(analysis)
    reel = reel_of(video, [(1.5, 3.5), (9.5, 11.5)], analysis=analysis)
    assert len(reel.flashes) == 4
    assert reel.sync_errors.max() < 0.045


def test_a_stream_that_turns_up_late_is_passed_over(tmp_path):
    first = make_video(tmp_path / "a.ts", seconds=20)
    second = make_video(tmp_path / "b.ts", seconds=2, event=None, origin=20, tracks=[{}, {}, {}])
    (video := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert skimreel.analyze(video).source.duration == pytest.approx(22, abs=0.1)


def test_a_trimmed_file_starts_at_its_first_shown_frame(original, tmp_path):
    video = tmp_path / "trimmed.mp4"
    with av.open(original) as source, av.open(video, "w") as target:
        copies = [target.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size:
                shift = round(Fraction(12, 5) / packet.time_base)
                packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
                packet.stream = copies[packet.stream_index]
                target.mux(packet)
    analysis = skimreel.analyze(video)
    assert analysis.source.duration == pytest.approx(9.6)
    assert_finds_the_event(analysis, (4.6, 6.6))
    reel = reel_of(video, [(0, 3)], analysis=analysis)
    assert reel.numbers == list(range(60, 135))
    assert reel.sync_errors.max() < 0.045


@pytest.mark.filterwarnings("ignore:.*its header says")
@pytest.mark.parametrize("claimed_seconds", [2, 1000, 500 * 3600])
def test_a_wrong_duration_in_the_header_changes_nothing(tmp_path, claimed_seconds):
    video = make_video(tmp_path / "lying.mkv")
    data = video.read_bytes()
    place = data.index(b"\x44\x89\x88") + 3
    video.write_bytes(
        data[:place] + np.array(1000 * claimed_seconds, ">f8").tobytes() + data[place + 8 :]
    )
    analysis = skimreel.analyze(video, length="6s")
    assert analysis.source.duration == pytest.approx(SECONDS, abs=0.05)
    assert sum(span.seconds for span in analysis.summary) == pytest.approx(6, abs=1)


@pytest.mark.parametrize("frames", [1, 2, 15, 17, 100])
def test_a_short_clip_is_kept_whole(tmp_path, frames):
    video = make_video(tmp_path / "short.mp4", seconds=Fraction(frames, 25))
    spans = [(span.start, span.end) for span in skimreel.analyze(video).summary]
    assert reel_of(video, spans).numbers == list(range(frames))


def test_a_jump_past_the_limit_is_refused(tmp_path):
    times = [Fraction(n, 25) + 49 * 3600 * (n > 25) for n in range(50)]
    for options in ({}, {"live": "1"}):
        video = make_video(tmp_path / "jump.mkv", times=times, tracks=[], container_options=options)
        with pytest.raises(skimreel.SkimreelError, match=r"jump\.mkv.*48 hours"):
            skimreel.analyze(video)


@pytest.mark.parametrize("tag_type", [8, 9], ids=["sound", "picture"])
def test_one_stray_timestamp_moves_nothing_else(tmp_path, tag_type):
    video = make_video(tmp_path / "stray.flv")
    data, place = bytearray(video.read_bytes()), 13
    while data[place] != tag_type or int.from_bytes(data[place + 4 : place + 7]) < 4000:
        place += 15 + int.from_bytes(data[place + 1 : place + 4])
    data[place + 4] = 0x10
    video.write_bytes(data)
    with pytest.warns(skimreel.SkimreelWarning, match="damaged"):
        analysis = skimreel.analyze(video)
    assert analysis.source.duration == pytest.approx(12, abs=0.1)
    assert_finds_the_event(analysis)
