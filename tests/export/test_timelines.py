import re
from fractions import Fraction
from math import ceil
from pathlib import Path
from xml.etree import ElementTree

import opentimelineio
import pytest

import skimreel
from tests.footage import make_video
from tests.jobs import edited, reel_of

NTSC, FILM = Fraction(30000, 1001), Fraction(24000, 1001)
NAMES = ["t.otio", "t.edl", "t.fcpxml", "t.xml"]


def frames_of(label, rate):
    """By OpenTimelineIO's own timecode arithmetic."""
    return round(opentimelineio.opentime.from_timecode(label, float(rate)).value)


def read_otio(path, rate):
    picture, sound = opentimelineio.adapters.read_from_file(str(path)).tracks
    ranges = [clip.source_range for clip in picture]
    assert [clip.source_range for clip in sound] == ranges
    assert ranges[0].start_time.rate == float(rate)
    return [(each.start_time.value, each.end_time_exclusive().value) for each in ranges]


def read_edl(path, rate):
    rows = [line.split() for line in path.read_text().splitlines() if re.match(r"\d{3} ", line)]
    times = [[frames_of(label, rate) for label in row[4:]] for row in rows]
    assert [row[2] for row in times] == [0, *(row[3] for row in times[:-1])]
    assert {row[2] for row in rows} == {"B"}
    return [(row[0], row[1]) for row in times]


def read_fcpxml(path, rate):
    root = ElementTree.parse(path)
    assert Fraction(root.find(".//format").get("frameDuration")[:-1]) == 1 / rate
    assert root.find(".//asset").get("hasAudio") == "1"
    times = [
        [Fraction(clip.get(name)[:-1]) * rate for name in ("start", "duration")]
        for clip in root.iter("asset-clip")
    ]
    return [(start, start + length) for start, length in times]


def read_premiere(path, rate):
    root = ElementTree.parse(path)
    ntsc = Fraction(1000, 1001) if root.findtext("sequence/rate/ntsc") == "TRUE" else 1
    assert int(root.findtext("sequence/rate/timebase")) * ntsc == rate
    assert {link.text for link in root.iter("linkclipref")} == {
        item.get("id") for item in root.iter("clipitem")
    }
    start = frames_of(root.findtext(".//file/timecode/string"), rate)
    items = root.findall("sequence/media/video/track/clipitem")
    return [tuple(start + int(item.findtext(name)) for name in ("in", "out")) for item in items]


@pytest.mark.parametrize(
    ("rate", "timeline_rate", "label"),
    [
        (10, 30, None),
        (FILM, FILM, "01:00:00:00"),
        (25, 25, "09:59:58:20"),
        (NTSC, NTSC, "00:00:58:00"),
        (NTSC, NTSC, "00:00:58;00"),
    ],
)
def test_every_format_holds_the_frames_of_the_reel(tmp_path, rate, timeline_rate, label):
    tag = {"timecode": label} if label else {}
    video = make_video(
        tmp_path / "v.mov",
        seconds=5,
        rate=rate,
        event=(2, 4),
        prepare=lambda _, s: s.metadata.update(tag),
    )
    analysis = skimreel.analyze(video)
    spans = [(0.33, 1.21), (1.9, 4.47)]
    numbers = reel_of(video, spans, analysis=analysis).numbers
    gap = next(n for n in range(1, len(numbers)) if numbers[n] != numbers[n - 1] + 1)
    expected = [(numbers[0], numbers[gap - 1] + 1), (numbers[gap], numbers[-1] + 1)]
    expected.append((ceil(Fraction("7200.5") * rate), ceil(Fraction("7203.1") * rate)))

    longer = analysis.model_copy(
        update={"source": analysis.source.model_copy(update={"duration": 7300})}
    )
    paths = [tmp_path / name for name in NAMES]
    skimreel.summarize(video, from_=edited(longer, [*spans, (7200.5, 7203.1)]), timeline=paths)
    start, scale = frames_of(label, rate) if label else 0, Fraction(timeline_rate) / rate
    for path, read in zip(paths, (read_otio, read_edl, read_fcpxml, read_premiere), strict=True):
        assert read(path, Fraction(timeline_rate)) == [
            (start + a * scale, start + b * scale) for a, b in expected
        ]
    drops = ";" in (label or "")
    assert (
        ("FCM: DROP FRAME" in paths[1].read_text())
        == ('tcFormat="DF"' in paths[2].read_text())
        == drops
    )


def test_events_are_markers(video, analysis):
    skimreel.summarize(video, from_=edited(analysis, [(1, 2), (6, 10)]), timeline=NAMES)
    frame = round(analysis.events[0].start * 25)
    _, clip = opentimelineio.adapters.read_from_file("t.otio").tracks[0]
    assert clip.markers[0].marked_range.start_time.value == frame
    assert frames_of(re.search(r"LOC: (\S+)", Path("t.edl").read_text())[1], 25) == frame - 125
    assert ElementTree.parse("t.fcpxml").find(".//marker").get("start") == f"{frame}/25s"
    assert ElementTree.parse("t.xml").findtext("sequence/marker/in") == str(frame - 125)
