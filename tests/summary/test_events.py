import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageFilter

import skimreel
from tests.footage import EVENT, make_video, picture
from tests.jobs import assert_finds_the_event
from tests.playback import frame_number, play


def test_the_event_names_its_layers_and_is_in_the_summary(analysis):
    (event,) = analysis.events
    assert_finds_the_event(analysis)
    assert {"audio", "visual", "sensory"} <= set(event.layers)
    assert sum(event.overlap(span) for span in analysis.summary) > 1.5


def test_an_event_that_is_only_heard_is_found(tmp_path):
    analysis = skimreel.analyze(
        make_video(tmp_path / "heard.mp4", draw=lambda n, t: picture(n, t, None))
    )
    assert_finds_the_event(analysis)
    assert "visual" not in analysis.events[0].layers


def test_a_calm_video_has_no_events_and_low_curves_but_a_reel(tmp_path):
    video = make_video(tmp_path / "calm.mp4", event=None)
    analysis = skimreel.summarize(video, out=tmp_path / "reel.mp4")
    assert analysis.events == []
    assert max(analysis.curves.fused) < 0.5
    assert len(play(tmp_path / "reel.mp4").frames) == pytest.approx(60, abs=25)


def test_the_key_frame_is_a_sharp_one_of_the_event_and_is_named_for_its_time(tmp_path):
    def mostly_blurred(number, time):
        pixels = Image.fromarray(picture(number, time))
        is_blurred = EVENT[0] <= time < 8.3
        return np.asarray(pixels.filter(ImageFilter.BoxBlur(2 * is_blurred)))

    video = make_video(tmp_path / "video.mp4", draw=mostly_blurred)
    (keyframe,) = skimreel.summarize(video, keyframes=tmp_path / "stills").keyframes
    (path,) = (tmp_path / "stills").iterdir()
    assert 8.3 <= keyframe.time < EVENT[1]
    assert path.name == f"video_00-00-{keyframe.time:06.3f}.jpg"
    assert frame_number(np.asarray(Image.open(path))) == int(keyframe.time * 25)


def test_a_count_gives_that_many_key_frames_spread_out(video, analysis, tmp_path):
    keyframes = skimreel.summarize(
        video, from_=analysis, keyframe_count=5, keyframes="sheet.jpg"
    ).keyframes
    assert len(keyframes) == 5
    assert np.diff([keyframe.time for keyframe in keyframes]).min() >= 1
    assert Image.open(tmp_path / "sheet.jpg").width > 800


def test_the_sample_gives_its_launch_and_fireworks_and_no_titles(tmp_path):
    subprocess.run([sys.executable, "-m", "skimreel", "sample"], cwd=tmp_path, check=True)
    analysis = skimreel.analyze(tmp_path / "sample.mp4")
    assert [shot.start for shot in analysis.shots] == pytest.approx([0, 4, 21, 34])
    for moment in (14.5, 28.5):
        assert any(span.start < moment < span.end for span in analysis.summary)
    assert all(4 <= span.start < span.end <= 34 for span in analysis.summary)
    for name, moment in (("titles", 1), ("titles", 37), ("music", 8)):
        assert any(tag.name == name and tag.start <= moment < tag.end for tag in analysis.tags)
