import numpy as np
import pytest

import skimreel
from tests.footage import make_video
from tests.jobs import assert_finds_the_event, reel_of

SPANS = [(0.5, 2.5), (9.5, 11.5)]
TRACKS = {
    "centre_only": [{"codec": "ac3", "layout": "5.1(side)", "channel": 2, "gain": 1.5}],
    "eight_channels": [{"codec": "pcm_s24le", "layout": "7.1"}],
    "four_channels": [{"codec": "pcm_s16le", "layout": "quad"}],
    "telephone": [{"codec": "pcm_u8", "rate": 8000}],
    "odd_rate": [{"codec": "flac", "rate": 37123}],
    "high_rate": [{"codec": "flac", "rate": 192000, "layout": "stereo"}],
    "second_is_default": [{"gain": 0, "is_default": False}, {"is_default": True}],
}


@pytest.mark.parametrize("kind", TRACKS)
def test_the_soundtrack_is_heard_and_kept_in_sync(tmp_path, kind):
    video = make_video(tmp_path / "video.mkv", tracks=TRACKS[kind])
    analysis = skimreel.analyze(video)
    assert_finds_the_event(analysis)
    assert "audio" in analysis.events[0].layers
    assert reel_of(video, SPANS, analysis=analysis).sync_errors.max() < 0.045


def test_missing_and_silent_sound_drop_out_alike(tmp_path):
    missing = skimreel.analyze(make_video(tmp_path / "missing.mp4", tracks=[]))
    silent = skimreel.analyze(make_video(tmp_path / "silent.mp4", tracks=[{"gain": 0}]))
    assert missing.curves.audio is None
    assert missing.curves.sensory == missing.curves.visual
    assert silent.curves == missing.curves
    assert_finds_the_event(silent)
    assert reel_of(tmp_path / "missing.mp4", SPANS).sound is None


def test_sound_that_ends_early_drops_out_from_there(tmp_path):
    video = make_video(tmp_path / "short.mp4", tracks=[{"spans": [(0, 4)]}])
    analysis = skimreel.analyze(video)
    assert analysis.curves.sensory[150:] == analysis.curves.visual[150:]
    assert_finds_the_event(analysis)
    reel = reel_of(video, SPANS, analysis=analysis)
    assert len(reel.sound) / reel.sample_rate == pytest.approx(4, abs=0.05)


def test_a_chosen_track_is_remembered_by_the_analysis(tmp_path):
    video = make_video(tmp_path / "two.mkv", tracks=[{"gain": 0}, {}])
    assert skimreel.analyze(video).curves.audio is None
    second = skimreel.analyze(video, audio_track=2)
    assert second.source.audio_track == 2
    assert len(reel_of(video, SPANS, analysis=second).beeps) == 4
    with pytest.raises(skimreel.UsageError, match="no audio track 3; it has 2"):
        skimreel.analyze(video, audio_track=3)


@pytest.mark.parametrize("fade", [0, 0.3])
def test_joins_do_not_click(tmp_path, fade):
    video = make_video(
        tmp_path / "hum.mov", tracks=[{"codec": "pcm_s16le", "gain": 0, "hum": lambda times: 0.5}]
    )
    reel = reel_of(video, [(n + 0.04 * n, n + 0.8) for n in range(10)], fade=fade)
    assert np.abs(reel.sound).max() > 0.45
    # The hum's own largest step is 0.003; a bare join makes one of up to 1.
    assert np.abs(np.diff(reel.sound)).max() < 0.02
