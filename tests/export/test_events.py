import csv
import html
import io
import json
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pympi
import pysubs2
import pytest
from PIL import Image

import skimreel
from skimreel.records import Event, Label
from tests.analyses import invented
from tests.footage import EVENT, SECONDS

NAME = '=1+1 "a" <b> & $x$\n002  AX \x01.mp4'
QUOTE = '@SUM(1) </script> "so"\n\n00:01.000 --> 00:02.000'


@pytest.fixture
def film(analysis):
    events = [
        Event(
            start=start,
            end=start + 2.5,
            score=score,
            layers=["audio"],
            labels=[Label(name="dog", score=1)],
        )
        for start, score in ((3, 0.9), (40, 0.5), (45, 0.8), (3700, 0.6))
    ]
    return invented(analysis, 3800).model_copy(update={"events": events})


def test_each_format_holds_the_events(video, film):
    skimreel.summarize(
        video, from_=film, events=[f"e.{suffix}" for suffix in ("csv", "vtt", "eaf", "txt", "png")]
    )
    milliseconds = [(1000 * event.start, 1000 * event.end) for event in film.events]
    with Path("e.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [
            (1000 * float(r["start"]), 1000 * float(r["end"])) for r in csv.DictReader(file)
        ] == milliseconds
    assert [(cue.start, cue.end) for cue in pysubs2.load("e.vtt")] == milliseconds
    elan = pympi.Elan.Eaf("e.eaf")
    assert elan.get_annotation_data_for_tier("audio") == [(*pair, "dog") for pair in milliseconds]
    assert elan.get_annotation_data_for_tier("visual") == []
    assert Path("e.txt").read_text() == "0:00 Start\n0:45 dog\n1:01:40 dog\n"
    assert Image.open("e.png").tobytes() == Image.open(io.BytesIO(film._repr_png_())).tobytes()


def test_the_plot_shows_each_curve_at_its_time(video, analysis):
    skimreel.summarize(video, from_=analysis, events=["e.png", "e.svg"])
    picture = np.asarray(Image.open("e.png"))
    drawn = ElementTree.parse("e.svg").find("{*}polygon[@fill='#39414f']").get("points")
    outline = np.array([point.split(",") for point in drawn.split()], float)
    left, right = outline[[0, -1], 0]
    heights = (picture == (0x39, 0x41, 0x4F)).all(axis=2).sum(axis=0)
    for x in (outline[outline[:, 1].argmin(), 0], heights.argmax()):
        assert EVENT[0] < (x - left) / (right - left) * SECONDS < EVENT[1]


def test_youtube_gets_three_chapters_even_without_events(video, analysis):
    skimreel.summarize(video, from_=invented(analysis, 50), events="e.txt")
    starts = [int(line[2:4]) for line in Path("e.txt").read_text().splitlines()]
    assert (len(starts), starts[0]) == (3, 0)
    assert all(second - first >= 10 for first, second in pairwise([*starts, 50]))


def test_names_and_subtitles_stay_text(video):
    video = video.rename(NAME)
    analysis = skimreel.analyze(video)
    analysis = analysis.model_copy(
        update={"events": [analysis.events[0].model_copy(update={"quote": QUOTE})]}
    )
    events = [f"e.{suffix}" for suffix in ("json", "csv", "vtt", "eaf", "svg")]
    skimreel.summarize(
        video, from_=analysis, events=events, timeline=["t.otio", "t.edl", "t.fcpxml", "t.xml"]
    )
    name, quote = '=1+1 "a" <b> & $x$ 002 AX .mp4', f'"{" ".join(QUOTE.split())}"'

    assert json.loads(Path("e.json").read_bytes())["source"]["name"] == NAME
    with Path("e.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["source"], row["quote"]) == (f"'{NAME}", f"'{QUOTE}")
    *_, timing, text = Path("e.vtt").read_text().splitlines()
    assert ("-->" in timing, "-->" in text, "<" in text) == (True, False, False)
    assert html.unescape(text).endswith(quote)
    assert ElementTree.parse("e.eaf").findtext(".//ANNOTATION_VALUE").endswith(quote)
    assert ElementTree.parse("t.fcpxml").find(".//marker").get("value").endswith(quote)
    assert ElementTree.parse("t.xml").findtext(".//file/name") == name
    assert ElementTree.parse("e.svg").getroot().tag.endswith("svg")
    assert (
        json.loads(Path("t.otio").read_bytes())["tracks"]["children"][0]["children"][0]["name"]
        == name
    )
    assert sum(line[:1].isdigit() for line in Path("t.edl").read_text().splitlines()) == len(
        analysis.summary
    )
