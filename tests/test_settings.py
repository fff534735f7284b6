import json
from pathlib import Path

import jsonschema
import pytest

import skimreel
from skimreel.settings import Settings
from tests.footage import make_video
from tests.jobs import edited

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "text",
    [
        90,
        90.0,
        "90",
        "90s",
        " 90 S ",
        "1:30",
        "01:30",
        "0:01:30",
        "00:01:30,000",
        "1.5m",
        "1,5 min",
        "1m30s",
        "1m 30",
        "90 seconds",
        "15%",
        "15 %",
        "15,0 percent",
        "0.025h",
    ],
)
def test_lengths_as_people_type_them(text):
    assert Settings.gather(None, {"length": text}).length.seconds_of(600) == pytest.approx(90)


@pytest.mark.parametrize(
    "text",
    ["", "0", "-5", "0%", "101%", "soon", "1:75", "nan", "1e9", "1 30", "1,500", "49h", True],
)
def test_a_bad_length_is_named(text):
    with pytest.raises(skimreel.UsageError, match=r"^length: "):
        Settings.gather(None, {"length": text})


@pytest.mark.parametrize(
    "text",
    [
        'length = "6s"\naudio_track = 1',
        "\ufeff# mine\r\n\r\nLength = 6\r\naudio-track = 1\r\n",
        "[selection]\nlength = 00:00:06\n[analysis]\naudio_track = 1",
    ],
)
def test_a_settings_file_as_people_save_it(video, text):
    Path("mine.toml").write_bytes(text.encode())
    assert (
        skimreel.analyze(video, config="mine.toml").summary
        == skimreel.analyze(video, length=6).summary
    )


def test_an_option_beats_the_file(video):
    Path("mine.toml").write_text('length = "6s"\nfusion = "Weighted Min"')
    used = skimreel.analyze(video, config="mine.toml", length="3s").made_by.settings
    assert (used["length"], used["fusion"]) == ("3s", "weighted-min")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('lenght = "6s"', "lenght: there is no such key; did you mean length"),
        ('fusion = "mean"', "fusion: .*'linear'.*not 'mean'"),
        ("height = -4", "height: .*16"),
        ("length = 20%", "not valid TOML.*line 1"),
        ('keep = ["9-3"]', "keep.*must come after"),
    ],
)
def test_a_mistake_is_named_with_its_file(video, text, cause):
    Path("mine.toml").write_text(text)
    with pytest.raises(skimreel.SkimreelError, match=rf"^mine\.toml: .*{cause}"):
        skimreel.analyze(video, config="mine.toml")


def test_a_misspelt_keyword_is_not_ignored(video):
    with pytest.raises(skimreel.UsageError, match="did you mean length"):
        skimreel.summarize(video, lenght="3s")


def test_a_saved_analysis_is_whole_and_meets_the_published_schema(video, analysis):
    skimreel.summarize(video, events="a.json")
    assert skimreel.Analysis.load("a.json") == analysis
    schema = json.loads((ROOT / "docs/analysis.schema.json").read_text())
    jsonschema.validate(json.loads(Path("a.json").read_text()), schema)
    assert schema == skimreel.Analysis.model_json_schema()


def test_from_keeps_the_summary_unless_a_selection_option_is_given(video, analysis):
    mine = edited(analysis, [(1, 2)])
    mine.save("a.json")
    assert (
        skimreel.summarize(video, from_="a.json", height=54, events="b.json").summary
        == mine.summary
    )
    again = skimreel.summarize(video, from_="a.json", length="5s", events="c.json")
    assert again.summary == skimreel.analyze(video, length="5s").summary
    with pytest.raises(skimreel.UsageError, match=r"fusion: .*analyse again"):
        skimreel.summarize(video, from_="a.json", fusion="max")


def test_from_knows_a_video_by_its_content(video, analysis, tmp_path):
    analysis.save("a.json")
    skimreel.summarize(video.rename("renamed.mp4"), from_="a.json")
    with pytest.raises(skimreel.SkimreelError, match=r"a\.json: .*another video"):
        skimreel.summarize(make_video(tmp_path / "clean.mp4", event=(2, 4)), from_="a.json")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"summary": [{"start": 3, "end": 1}]}, "summary.0: the end"),
        ({"summary": [{"start": 3, "end": 99}]}, "past the video's end"),
        ({"summary": [{"start": 3, "stop": 4}]}, "summary.0.stop: there is no such key"),
        ({"format": 2}, "format"),
    ],
)
def test_a_bad_edit_is_named(video, analysis, change, cause):
    Path("a.json").write_text(json.dumps(analysis.model_dump(mode="json") | change))
    with pytest.raises(skimreel.SkimreelError, match=rf"^a\.json: .*{cause}"):
        skimreel.summarize(video, from_="a.json")
