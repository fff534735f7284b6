from pathlib import Path

import av
import numpy as np
import pytest

import skimreel
from tests.jobs import edited

LINES = [
    (1, 2.5, "Yes, yes."),
    (2.5, 4, "Yes."),
    (6.2, 7.6, "The café is on fire,\nrun & hide!"),
    (7.6, 9.7, "Yes."),
]


def stamp(seconds, mark):
    return f"00:00:{seconds:06.3f}".replace(".", mark)


def cues(mark=","):
    return "".join(
        f"{n}\n{stamp(a, mark)} --> {stamp(b, mark)}\n{text}\n\n"
        for n, (a, b, text) in enumerate(LINES, 1)
    )


def lines_of(analysis):
    return [(line.start, line.end, line.text) for line in analysis.subtitles]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.srt", cues().encode()),
        ("Clean.en.SRT", cues().replace("\n", "\r\n").encode("utf-8-sig")),
        ("clean.mp4.srt", cues().replace("Yes.", "<i>Yes.</i>").encode("utf-16")),
        ("clean.pt-BR.vtt", f"WEBVTT\n\n{cues('.').replace('&', '&amp;')}".encode()),
        ("clean.English.srt", f"A title\n\n{cues()}".encode()),
        (
            "clean_en.vtt",
            f"WEBVTT\n\n{cues('.')}NOTE the end\n".replace(
                "is on", "is<00:00:06.500><c> on<00:00:07.000></c>"
            ).encode(),
        ),
    ],
)
def test_a_file_beside_the_video_is_read(video, name, content):
    Path(name).write_bytes(content)
    Path("clean 2.srt").write_text("of another video")
    assert lines_of(skimreel.analyze(video)) == LINES


def test_lines_are_quoted_raise_the_semantic_curve_and_are_not_cut(video, analysis):
    Path("clean.srt").write_text(cues())
    subtitled = skimreel.analyze(video, length="4s")
    assert subtitled.events[0].quote == LINES[2][2]
    lift = np.subtract(subtitled.curves.semantic, analysis.curves.semantic)
    assert lift[7 * 25] > lift[3 * 25] + 0.2
    cuts = [time for span in subtitled.summary for time in (span.start, span.end)]
    assert not [
        time for time in cuts for start, end, _ in LINES if start + 0.021 < time < end - 0.021
    ]


@pytest.mark.parametrize("name", ["reel.mp4", "reel.mov", "reel.mkv", "reel.webm"])
def test_lines_are_carried_into_the_reel_and_read_from_inside_it(video, name):
    Path("clean.srt").write_text(cues())
    skimreel.summarize(
        video, from_=edited(skimreel.analyze(video), [(2.48, 4.48), (6, 7.6)]), out=name
    )
    with av.open(name) as container:
        assert len(container.streams.subtitles) == 1
    found = lines_of(skimreel.analyze(name))
    assert [text for *_, text in found] == [LINES[1][2], LINES[2][2]]
    assert [time for line in found for time in line[:2]] == pytest.approx(
        [0.02, 1.52, 2.2, 3.6], abs=0.01
    )


def test_subtitles_and_chapters_of_the_same_name_are_not_confused(video, analysis):
    skimreel.summarize(video, events="clean.vtt")
    assert skimreel.summarize(video, events="clean.vtt", force=True) == analysis
    Path("clean.vtt").write_text(f"WEBVTT\n\n{cues('.')}")
    with pytest.raises(skimreel.SkimreelError, match="never overwritten"):
        skimreel.summarize(video, events="clean.vtt", force=True)


@pytest.mark.parametrize(
    "content", [b"", b"just some notes", bytes(range(256)) * 9, cues().encode("cp1252")]
)
def test_an_unreadable_file_is_named_and_left_out(video, analysis, content):
    Path("clean.srt").write_bytes(content)
    with pytest.warns(skimreel.SkimreelWarning, match=r"clean\.srt: .*going on without it"):
        assert skimreel.analyze(video) == analysis
