import csv
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import skimreel
from tests.footage import make_video
from tests.jobs import PROGRAM, command
from tests.playback import play

ON_LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("short") / "v.mp4", seconds=6, rate=10, event=(2, 4))


@pytest.fixture
def place(short, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def copy(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(short, name)

    return copy


def files(folder):
    found = (
        path for path in Path(folder).rglob("*") if path.is_file() and ".skimreel" not in path.parts
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def analyses(folder):
    return sorted(name for name in files(folder) if name.endswith(".json"))


def test_awkward_folders_come_out_right(place):
    odd = os.fsdecode(b"in/=<b>#\xff.mp4")
    place(
        "in/a.mp4",
        "in/a.mov",
        "in/x/a.mp4",
        "in/B.MP4",
        "in/.hidden.mp4",
        "in/._a.mp4",
        "in/.git/c.mp4",
        odd,
    )
    Path("in/x/loop").symlink_to("..")
    Path("in/alias").symlink_to("x")
    Path("in/a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    Path("in/bad.mp4").write_text("not a video")
    Path("in/gone.mp4").symlink_to("nowhere")
    os.mkfifo("in/pipe.mp4")
    for summary in ("Annotated 5", "up to date 5"):
        result = command(
            "annotate",
            "in",
            "--out",
            "in/out",
            "--reels",
            "--reports",
            "--keyframes",
            "--cognimuse",
        )
        assert (result.returncode, summary in result.stdout) == (1, True), result.stderr
        failures = dict(csv.reader(Path("in/out/failures.csv").read_text("utf-8-sig").splitlines()))
        assert [Path(name).name for name in failures] == ["file", "bad.mp4", "gone.mp4", "pipe.mp4"]
        assert all(cause in result.stderr for cause in list(failures.values())[1:])
    assert analyses("in/out") == [
        f"{name}.json" for name in (odd[3:], "B.MP4", "a.mov", "a.mp4", "x/a.mp4")
    ]
    assert len(play("in/out/x/a.mp4.highlights.mp4").frames) >= 15
    page, table = Path("in/out/index.html").read_text(), Path("in/out/events.csv").read_text()
    assert 'href="./x/a.mp4.html"' in page
    assert "<b>" not in page
    assert "'=<b>#" in table


def test_several_folders_lead_their_paths_and_a_collision_is_refused(place):
    place("one/a.mp4", "two/a.mp4", "old/one/a.mp4", "b.mp4")
    with pytest.raises(skimreel.UsageError, match="would both be written"):
        skimreel.annotate(["one", "old/one"], out="out")
    assert not Path("out").exists()
    skimreel.annotate(["one", "two", "two/", "b.mp4"], out="out")
    assert analyses("out") == ["b.mp4.json", "one/a.mp4.json", "two/a.mp4.json"]


def test_only_what_is_stale_is_done_again_and_edits_stay(place):
    place("in/a.mp4", "in/b.mp4")

    def done(**options):
        tally = skimreel.annotate("in", out="out", jobs=1, **options)
        assert not tally.failed
        return sorted(path.stem for path in tally.annotated), [path.stem for path in tally.kept]

    assert done() == (["a", "b"], [])
    Path("in/a.mp4").touch()
    assert done() == ([], [])
    make_video("in/a.mp4", seconds=3)
    assert done() == (["a"], [])
    Path("in/b.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    assert done() == (["b"], [])

    saved = json.loads(Path("out/b.mp4.json").read_text()) | {"summary": [{"start": 0, "end": 1}]}
    Path("out/b.mp4.json").write_text(json.dumps(saved, indent=2, sort_keys=True))
    assert done(reels=True) == (["a", "b"], [])
    assert play("out/b.mp4.highlights.mp4").numbers == list(range(10))
    assert done(fusion="max") == done(fusion="max", length=2) == (["a"], ["b"])
    assert json.loads(Path("out/b.mp4.json").read_text()) == saved
    assert done(force=True) == (["a", "b"], [])


def test_nothing_of_somebody_elses_is_replaced(place):
    place("one/a.mp4", "site/index.html")
    Path("two").mkdir()
    make_video("two/a.mp4", seconds=1)
    with pytest.raises(skimreel.SkimreelError, match=r"index\.html: it exists already"):
        skimreel.annotate("one", out="site")
    place("out/a.mp4.html")
    assert "a.mp4.html: it exists already" in str(
        skimreel.annotate("one", out="out", reports=True).failed
    )
    assert "analysis of another video" in str(skimreel.annotate("two", out="out").failed)
    Path("out/a.mp4.json").write_text('{"half an": edit')
    with pytest.warns(skimreel.SkimreelWarning, match="is no analysis"):
        assert "mend it" in str(skimreel.annotate("one", out="out").failed)
    assert Path("out/a.mp4.json").read_text() == '{"half an": edit'


def test_a_partial_run_keeps_other_failures_and_a_short_video_is_kept_whole(place):
    place("in/a.mp4")
    Path("in/bad.mp4").touch()
    skimreel.annotate("in", out="out")
    for _ in range(2):
        tally = skimreel.annotate("in/a.mp4", out="out", length=20)
    assert (len(tally.current), skimreel.Analysis.load("out/a.mp4.json").summary[0].seconds) == (
        1,
        6,
    )
    assert "bad.mp4,the file is empty" in Path("out/failures.csv").read_text()
    Path("in/a.mp4").replace("in/bad.mp4")
    with pytest.warns(skimreel.SkimreelWarning, match=r"a\.mp4\.json: its video is gone"):
        skimreel.annotate("in", out="out")
    assert not Path("out/failures.csv").exists()


@pytest.fixture(scope="module")
def many(short, tmp_path_factory):
    """Videos, and what an undisturbed run makes of them."""
    root = tmp_path_factory.mktemp("many")
    (root / "in").mkdir()
    for number in range(30):
        shutil.copy(short, root / f"in/{number}.mp4")
    skimreel.annotate(root / "in", out=root / "out")
    return root / "in", files(root / "out")


def started(videos, out, *options):
    run = subprocess.Popen(
        [*PROGRAM, "annotate", videos, "--out", out, *options],
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(Path(out).glob("*.json"))) < 3:
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.01)
    return run


def workers_of(process):
    return [
        child
        for child in psutil.Process(process.pid).children(True)
        if "popen_loky" in str(child.cmdline())
    ]


def test_a_killed_worker_loses_nothing(many, tmp_path):
    run = started(many[0], tmp_path, "--jobs", "2")
    workers_of(run)[0].kill()
    assert run.wait(100) == 0
    assert files(tmp_path) == many[1]


def test_a_hung_worker_fails_one_video_only(many, tmp_path):
    run = started(many[0], tmp_path, "--jobs", "1", "--timeout", "3")
    workers_of(run)[0].suspend()
    assert run.communicate(timeout=100)[1].count("made no progress for 3 s") == 1
    assert len(analyses(tmp_path)) >= 29


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_workers_and_two_runs_finish_it(many, tmp_path, number):
    run = started(many[0], tmp_path)
    workers = workers_of(run)
    run.send_signal(number)
    assert run.wait(20) in (130, -signal.SIGKILL)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(workers, 2)[1])
    reruns = [started(many[0], tmp_path) for _ in range(2)]
    assert [each.wait(100) for each in reruns] == [0, 0]
    assert files(tmp_path) == many[1]


def test_a_cluster_that_loses_a_worker_gives_the_same_results(many, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, **ON_LOOPBACK) as cluster:
        run = started(many[0], tmp_path, "--scheduler", cluster.scheduler_address)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert run.wait(100) == 0, run.stderr.read()
    assert files(tmp_path) == many[1]


def test_losing_the_scheduler_ends_the_run(many, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, **ON_LOOPBACK) as cluster:
        run = started(many[0], tmp_path, "--scheduler", cluster.scheduler_address)
    assert "the scheduler was lost" in run.communicate(timeout=100)[1]
    assert run.returncode == 1
