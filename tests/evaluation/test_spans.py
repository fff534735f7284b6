from contextlib import nullcontext
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

import skimreel
from tests.corpora import event_labels
from tests.jobs import edited

TABLES = {
    "plain": "start,end\n1.5,3\n7,9\n",
    "no heading": "7,9\n1.5,3",
    "semicolons": "Start;End\r\n1,5;3\r\n7;9\r\n",
    "semicolons, no heading": "1,5;3,0\n7,0;9,0",
    "tabs": "START TIME\tEND TIME\n0:01.5\t0:03\n00:00:07,000\t00:00:09,000",
    "title and gaps": "sep=,\nMy match, first half\n\nnote,End (s),Start (s)\n"
    ',,\ngoal,3,1.5\n"a, b",9,7\nsee above,,\n',
    "durations": "from,duration\n1.5s,1.5s\n7 s,2 s",
    "milliseconds": "start_ms,end_ms\n1500,3000\n7000,9000",
    "frames": "Frame in,out of focus,Frame out\n37.5,1,75\n175,0,225",
    "mixed units": "startTime (min),endtime (min)\n0.025,0.05\n0m7s,0:09",
    "overlaps": "in,out\n1.5,3\n7,8.5\n8,9",
    "times of day": "start,end\n12:00:01.5 AM,12:00:03 AM\n12:00:07 AM,12:00:09 AM",
    "timecode": "start,end\n1.5,00:00:03:00\n00:00:07:00,00:00:09:00",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_table_means_the_same_however_it_was_saved(video, analysis, table, encoding):
    Path("CLEAN.mp4.CSV").write_bytes(table.replace("goal", "café").encode(encoding))
    metrics = skimreel.evaluate("spans", ".").metrics
    labels = event_labels() | event_labels((1.52, 3))
    assert metrics["auc"] == pytest.approx(roc_auc_score(labels, analysis.curves.fused))
    assert (metrics["precision"], metrics["recall"], metrics["f"]) == pytest.approx((1, 0.5, 2 / 3))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("start,end\n7,9\n5,4", r"line 3: the end \(4\) must come after"),
        ("start,end\n00:07:00,00:09:00", "line 2: .*past the video's end at 0:12"),
        ("start,end\n7,soon", "line 2: 'soon' is not a time"),
        ("start,end\n7,", "line 2: '' is not a time"),
        ("1,5,3,0", "line 1: head the columns"),
        ("start,end\n1,25,3,5", "line 2: .*decimal marks"),
        ('start,end,note\n1,2,"a\n7,9,b', "a quote is out of place"),
        ("first frame,last frame\n1,2", "line 2: head the columns"),
        ("start,end\n0:00:07:99,9", "line 2: '0:00:07:99' is not a time"),
        ("goal,miss", "no columns of start and end"),
        ("PK\3\4\0\0", "not a table"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(video, table, cause):
    Path("clean.mp4.csv").write_text(table)
    with pytest.raises(skimreel.SkimreelError, match=rf"^clean\.mp4\.csv: .*{cause}"):
        skimreel.evaluate("spans", ".")


@pytest.mark.parametrize(
    ("heading", "row", "cause"),
    [
        ("score", "{score}", None),
        ("", "{score}", None),
        ("Score,time", "{score},{n}", None),
        ("My curve\ntime;value;", "{n};{score};", None),
        ("time,score\n0,", "{n},{score}", "line 2: '' is not a score"),
        ("NaN", "{score}", "line 1: 'NaN' is not a score"),
        ("", "0,{n}", "give each column a heading"),
    ],
)
def test_another_systems_table_is_read_or_refused(video, heading, row, cause):
    for folder in ("day", "theirs/day"):
        Path(folder).mkdir(parents=True)
    Path(video).rename("day/clean.mp4")
    Path("day/clean.csv").write_text("7,9")
    rows = [row.format(n=n, score=0.9 if n in (7, 8) else 1e-5) for n in range(12)]
    Path("theirs/day/clean.csv").write_text("\n".join([heading, *rows]))
    Path("theirs/clean.csv").write_text("1\n0")
    with pytest.raises(skimreel.SkimreelError, match=cause) if cause else nullcontext():
        assert skimreel.evaluate("spans", ".", scores="theirs").metrics["auc"] == 1


def test_an_edited_analysis_is_a_label_file(video, analysis):
    edited(analysis, [(0, 2)]).save("clean.mp4.edited.json")
    assert skimreel.evaluate("spans", ".").metrics["recall"] == 0
