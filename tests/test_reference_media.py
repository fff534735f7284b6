"""Extra checks on reference media that is not part of the project, where it is at hand."""

import json
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import skimreel
from tests.jobs import edited
from tests.playback import play

SHARED = Path(__file__).parents[2] / "shared"
if not SHARED.is_dir():
    pytest.skip("needs the reference media in ../shared", allow_module_level=True)

FAULTS = json.loads((SHARED / "faults/manifest.json").read_text())
DEVICES = sorted(
    path.name for path in (SHARED / "media/devices").iterdir() if path.suffix != ".mp3"
)
PATCHES = np.array([(0, 0, 0), (32,) * 3, (128,) * 3, (224,) * 3, (192, 48, 48), (48, 160, 80)])


@pytest.mark.filterwarnings("ignore:.*truncated.mp4")
@pytest.mark.parametrize("name", FAULTS)
def test_an_awkward_file_gives_its_known_answer(tmp_path, name):
    video, known = SHARED / "faults" / name, FAULTS[name]
    if known["outcome"] != "works":
        with pytest.raises(skimreel.SkimreelError, match=name):
            skimreel.analyze(video)
        return
    analysis = skimreel.analyze(video)
    assert bool(analysis.source.damage) == (name == "truncated.mp4")
    top = max(analysis.events, key=lambda event: event.score, default=None)
    assert (top and [top.start, top.end]) == pytest.approx(known["event"], abs=1)

    spans = [(3.5, 5.5), (13.5, 15.5), (22.5, 24.5)]
    skimreel.summarize(video, from_=edited(analysis, spans), out=tmp_path / "reel.mp4")
    reel = play(tmp_path / "reel.mp4", size=known["display_size"])
    assert reel.size == pytest.approx(known["display_size"], abs=1)
    assert len(reel.flashes) == 6
    if analysis.curves.audio:
        assert reel.sync_errors.max() < 0.045
    if name != "hdr_pq.mp4":
        assert (
            np.abs(reel.frames[3][-4, (np.arange(1, 12, 2) * reel.size[0]) // 12] - PATCHES).max()
            <= 10
        )


def test_drop_frame_timecode(tmp_path):
    video = SHARED / "faults/drop_frame.mov"
    skimreel.summarize(
        video, from_=edited(skimreel.analyze(video), [(18, 21)]), timeline=tmp_path / "t.edl"
    )
    assert "C        00:01:08;02" in (tmp_path / "t.edl").read_text()


@pytest.mark.parametrize("name", DEVICES)
def test_a_real_device_file_gives_a_reel_and_stills(tmp_path, name):
    analysis = skimreel.summarize(
        SHARED / "media/devices" / name, out=tmp_path / "r.mp4", keyframes=tmp_path / "k"
    )
    size = analysis.source.width, analysis.source.height
    assert play(tmp_path / "r.mp4").size == size
    assert {Image.open(path).size for path in (tmp_path / "k").iterdir()} == {size}


def test_dolby_vision_without_a_standard_picture_is_refused(tmp_path):
    untagging = "hevc_metadata=colour_primaries=2:transfer_characteristics=2:matrix_coefficients=2"
    with av.open(SHARED / "media/devices/iphone_dolby_vision.MOV") as source:
        stream = source.streams.video[0]
        untag = av.BitStreamFilterContext(f"hevc_mp4toannexb,{untagging}", stream)
        packets = [new for packet in source.demux(stream) for new in untag.filter(packet)]
    (tmp_path / "five.hevc").write_bytes(b"".join(map(bytes, packets)))
    with pytest.raises(skimreel.SkimreelError, match=r"five\.hevc: this is Dolby Vision profile 5"):
        skimreel.analyze(tmp_path / "five.hevc")
