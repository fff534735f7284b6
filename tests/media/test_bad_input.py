import os
import shutil
import warnings
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import skimreel
from tests.footage import make_video
from tests.jobs import assert_finds_the_event
from tests.playback import play

MUTATIONS = int(os.environ.get("SKIMREEL_MUTATIONS", "60"))


@pytest.mark.parametrize(
    "name",
    [
        "cam1:take 100%d café 日本語.mp4",
        "http:clip [1] (a).MP4",
        "concat:a|b.mp4",
        "-dash 'q\".jpg",
        "x" * 230 + ".mp4",
    ],
)
def test_a_name_is_only_a_name(video, name):
    video.rename(name)
    analysis = skimreel.summarize(name, out=f"pipe:{name}.mp4", keyframes="%03d")
    assert analysis.source.name == name
    assert play(Path(f"pipe:{name}.mp4")).numbers
    assert len(list(Path("%03d").iterdir())) == 1


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile clean.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\nclean.mp4\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(video, name, text):
    Path(name).write_text(text)
    with pytest.raises(skimreel.SkimreelError, match="playlist"):
        skimreel.analyze(name)


def sound_only(path):
    with wave.open(str(path), "w") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16000))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (Path.touch, "empty"),
        (Path.mkdir, "folder"),
        (os.mkfifo, "pipe"),
        (sound_only, "sound only"),
        (lambda path: path.write_text("Dear reader,\n" * 99), "not a video"),
        (lambda path: Image.new("RGB", (64, 64)).save(path, "png"), "still picture"),
        (lambda path: path.write_bytes(Path("clean.mp4").read_bytes()[:30000]), "index is missing"),
    ],
)
def test_what_is_no_video_is_refused_with_its_name_and_the_cause(video, make, cause):
    make(Path("input.mp4"))
    with pytest.raises(skimreel.SkimreelError, match=rf"^input\.mp4: .*{cause}"):
        skimreel.summarize("input.mp4")
    assert not list(Path().glob("*highlights*"))


@pytest.mark.parametrize(
    ("name", "options"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {})]
)
def test_a_truncated_file_is_used_as_far_as_it_goes(tmp_path, name, options):
    video = make_video(tmp_path / name, seconds=20, container_options=options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    with pytest.warns(skimreel.SkimreelWarning, match=f"{name}.*header says 0:20"):
        analysis = skimreel.summarize(video, out=tmp_path / "reel.mp4", length="100%")
    assert analysis.source.damage
    assert 12 < analysis.source.duration < 17
    assert_finds_the_event(analysis)
    assert play(tmp_path / "reel.mp4").numbers[:300] == list(range(300))


@pytest.mark.parametrize("name", ["hole.mp4", "hole.mkv", "hole.ts"])
def test_what_follows_a_corrupt_stretch_keeps_its_time(tmp_path, name):
    video = make_video(tmp_path / name)
    data = bytearray(video.read_bytes())
    data[len(data) // 5 : len(data) // 4] = bytes(len(data) // 4 - len(data) // 5)
    video.write_bytes(data)
    with pytest.warns(skimreel.SkimreelWarning, match="damaged"):
        assert_finds_the_event(skimreel.analyze(video))


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    kinds = {
        "a.mp4": {"container_options": {"movflags": "faststart"}},
        "b.mov": {"rate": "30000/1001", "tracks": [{"codec": "pcm_s16le", "rate": 8000}]},
        "c.mkv": {},
        "d.ts": {"codec": "mpeg2video", "tracks": [{"codec": "mp2"}]},
        "e.webm": {"codec": "libvpx", "tracks": [{"codec": "libopus"}]},
        "f.avi": {"codec": "mpeg4", "tracks": [{"codec": "ac3"}]},
        "g.ts": {},
        "h.flv": {},
    }
    folder = tmp_path_factory.mktemp("intact")
    return [
        make_video(folder / name, seconds=6, event=(2, 4), **kind) for name, kind in kinds.items()
    ]


@pytest.mark.parametrize("seed", range(MUTATIONS))
def test_a_mangled_file_gives_a_reel_or_one_line(intact, tmp_path, seed):
    rng = np.random.default_rng(seed)
    video = shutil.copy(
        intact[seed % len(intact)], tmp_path / f"in{intact[seed % len(intact)].suffix}"
    )
    data = np.frombuffer(video.read_bytes(), np.uint8).copy()
    if rng.random() < 0.3:
        data = data[: int(len(data) * rng.random() ** 2)]
    else:
        # Headers and indexes lie at the ends, so most changes go there.
        low, high = [(0, 1200), (0, 6000), (-6000, 0), (0, len(data))][rng.integers(4)]
        places = rng.integers(low, high, round(10 ** rng.uniform(0, 2.3)))
        data[places] = rng.integers(0, 256, len(places))
    video.write_bytes(data.tobytes())
    outputs = {
        "out": tmp_path / "reel.mp4",
        "events": tmp_path / "a.json",
        "keyframes": tmp_path / "sheet.jpg",
    }
    expected, message = {video, *outputs.values()}, video.name
    try:
        with warnings.catch_warnings(action="ignore", category=skimreel.SkimreelWarning):
            skimreel.summarize(video, **outputs)
        assert play(outputs["out"]).frames
    except skimreel.SkimreelError as error:
        expected, message = {video}, str(error)
    assert video.name in message
    assert set(tmp_path.iterdir()) == expected
