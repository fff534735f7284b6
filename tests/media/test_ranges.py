"""Ranges of a file are decoded side by side. That must change nothing."""

import av
import numpy as np
import pytest

import skimreel
from tests.footage import EVENT, make_video
from tests.jobs import reel_of

LOSSLESS = {
    "h264.mp4": ("libx264", {"x264-params": "qp=0:keyint={}:scenecut=0"}),
    "h264.ts": ("libx264", {"x264-params": "qp=0:keyint={}:scenecut=0"}),
    "hevc.mkv": ("libx265", {"x265-params": "lossless=1:bframes=0:keyint={}:log-level=none"}),
    "vp9.webm": ("libvpx-vp9", {"lossless": "1", "deadline": "realtime", "g": "{}"}),
}
OPEN_GROUPS = {
    "libx264": {"x264-params": "open-gop=1:keyint=30:bframes=3:b-adapt=0"},
    "libx265": {"x265-params": "open-gop=1:keyint=30:bframes=3:b-adapt=0:log-level=none"},
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_short_groups_give_the_curves_of_one_long_one(tmp_path, name):
    codec, options = LOSSLESS[name]
    short, long = (
        skimreel.analyze(
            make_video(
                tmp_path / f"{frames}{name}",
                codec=codec,
                options={key: value.format(frames) for key, value in options.items()},
                tracks=[],
            )
        )
        for frames in (29, 900)
    )
    assert len(short.entry_points) > 9 > len(long.entry_points)
    assert short.source.duration == long.source.duration
    assert short.curves.fused == pytest.approx(long.curves.fused, abs=0.003)


@pytest.mark.parametrize("codec", OPEN_GROUPS)
def test_pictures_shown_before_their_key_frame_are_seen(tmp_path, codec):
    scenes = np.random.default_rng(0).integers(0, 256, (6, 9, 16, 3), np.uint8)
    cuts = [29, 88, 150, 207, 271]
    video = make_video(
        tmp_path / "open.mp4",
        codec=codec,
        options={key: f"{value}:scenecut=0" for key, value in OPEN_GROUPS[codec].items()},
        draw=lambda n, _: scenes[np.searchsorted(cuts, n, "right")].repeat(12, 0).repeat(12, 1),
        tracks=[],
    )
    assert [round(25 * shot.start) for shot in skimreel.analyze(video).shots[1:]] == cuts


def test_a_file_that_ends_on_a_key_frame_is_seen_to_its_end(tmp_path):
    video = make_video(tmp_path / "v.mp4", seconds=12.04, tracks=[])
    assert skimreel.analyze(video).source.duration == pytest.approx(12.04)


def test_the_number_of_cores_changes_nothing(tmp_path, monkeypatch):
    # One group is too long to hold, and lies between others.
    keys = {0, 30, 60, 90, 1200, 1230, 1260}

    def store(pixels, seconds):
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pict_type = int(round(100 * seconds) in keys)
        return frame

    options = {"g": "9999", "forced-idr": "1", "sc_threshold": "0"}
    video = make_video(tmp_path / "v.mp4", seconds=13, rate=100, store=store, options=options)
    analyses = []
    for cores in ("1", "5"):
        monkeypatch.setenv("SKIMREEL_CORES", cores)
        analyses.append(skimreel.analyze(video))
    assert len(analyses[0].entry_points) == len(keys)
    assert analyses[0].curves.fused == pytest.approx(analyses[1].curves.fused, abs=0.002)
    assert [(e.start, e.end) for e in analyses[0].events] == [pytest.approx(EVENT, abs=0.6)]


@pytest.mark.parametrize(
    ("codec", "settings", "set_kinds"),
    [
        ("libx264", ["cabac=0", "cabac=1"], {0x67, 0x68}),
        ("libx265", ["ctu=16", "ctu=32"], {0x40, 0x42, 0x44}),
    ],
)
def test_parameter_sets_that_are_sent_once_hold_for_all_later_groups(
    tmp_path, codec, settings, set_kinds
):
    key, common = f"{codec[3:]}-params", "keyint=30:open-gop=0:scenecut=0:bframes=0:crf=12"
    first, second = (
        make_video(tmp_path / f"{n}.ts", codec=codec, options={key: f"{common}:{own}"}, tracks=[])
        for n, own in enumerate(settings)
    )
    video = tmp_path / "both.mkv"
    with av.open(first) as a, av.open(second) as b, av.open(video, "w") as both:
        stream = both.add_stream_from_template(a.streams.video[0])
        for number, old in enumerate([*list(a.demux())[:60], *list(b.demux())[60:300]]):
            units = bytes(old).split(b"\0\0\1")[1:]
            kept = [unit for unit in units if number <= 60 or unit[0] not in set_kinds]
            packet = av.Packet(b"".join(b"\0\0\1" + unit for unit in kept))
            packet.pts, packet.dts, packet.time_base = old.pts, old.dts, old.time_base
            packet.stream, packet.is_keyframe = stream, old.is_keyframe
            both.mux(packet)
    analysis = skimreel.analyze(video)
    assert analysis.curves.visual == pytest.approx(skimreel.analyze(second).curves.visual, abs=0.03)
    assert reel_of(video, [(9, 11)], analysis=analysis).numbers == list(range(225, 275))
