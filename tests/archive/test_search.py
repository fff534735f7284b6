import json
from pathlib import Path

import numpy as np
import pytest

import skimreel
from tests.footage import PATCHES, make_video, picture
from tests.jobs import command
from tests.playback import play


def set_events(path, *events):
    saved = json.loads(Path(path).read_text())
    saved["events"] = [
        {
            "start": start,
            "end": end,
            "score": score,
            "layers": [],
            "labels": [{"name": n, "score": 1} for n in names],
        }
        for start, end, score, *names in events
    ]
    Path(path).write_text(json.dumps(saved, indent=1))


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/x").mkdir(parents=True)
    make_video("in/wide.mp4", seconds=6)
    make_video(
        "in/x/tall.mkv",
        seconds=4,
        rate=10,
        draw=lambda n, t: picture(n, t)[:, :54].copy(),
        tracks=[],
    )
    skimreel.annotate("in", out="out", jobs=1)
    set_events(
        "out/wide.mp4.json",
        (0.6, 2.6, 0.5, "applause"),
        (3, 4, 0.9, "dog"),
        (4.6, 5.6, 0.2, "dog", "applause"),
    )
    set_events("out/x/tall.mkv.json", (1, 2, 0.7, "applause"), (2, 3, 0.8, "applause track"))
    return "out"


def test_matches_come_best_first_and_follow_the_files(archive):
    listed = json.loads(command("search", archive, "--label", " Applause", "--json").stdout)
    assert [(each["video"], each["start"]) for each in listed] == [
        ("x/tall.mkv", 1),
        ("wide.mp4", 0.6),
        ("wide.mp4", 4.6),
    ]
    assert (
        "0.70   0:01.0  0:02.0  x/tall.mkv"
        in command("search", archive, "--label", "applause").stdout
    )
    assert [match.start for match in skimreel.search(archive, label=["dog", "applause"])] == [4.6]
    assert [match.score for match in skimreel.search(archive, limit=2)] == [0.9, 0.8]
    Path("out/x/tall.mkv.json").unlink()
    set_events("out/wide.mp4.json", (1, 2, 0.1, "applause"))
    assert [match.score for match in skimreel.search(archive, label="applause")] == [0.1]
    with pytest.raises(skimreel.SkimreelError, match="made with --semantic"):
        skimreel.search(archive, query="a dog")


def test_a_montage_fits_sizes_and_rates_and_keeps_the_sound_in_step(archive):
    skimreel.search(archive, label="applause", out="montage.mp4")
    reel = play("montage.mp4")
    assert reel.times == pytest.approx(np.arange(100) / 25)
    assert reel.numbers[25:] == [*range(15, 65), *range(115, 140)]
    assert reel.frames[5][:, :60].max() < 12
    assert reel.frames[5][-8, 115] == pytest.approx(PATCHES[1], abs=8)
    assert reel.beeps == pytest.approx([1.4, 2.4, 3.4], abs=0.02)
    with pytest.raises(skimreel.SkimreelError, match="is an input"):
        skimreel.search(archive, label="dog", out="in/x/tall.mkv", force=True)
    Path("in/wide.mp4").unlink()
    with pytest.warns(skimreel.SkimreelWarning, match=r"wide\.mp4: no such file.*left out"):
        skimreel.search(archive, label="applause", out="rest.mp4")
    assert play("rest.mp4").size == (54, 108)
