import os
import pty
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import skimreel
from tests.footage import make_video
from tests.jobs import COMMAND, run
from tests.playback import play


def test_the_main_job(video):
    result = run("clean.mp4")
    assert (result.returncode, result.stderr) == (0, "")
    assert "audio, visual" in result.stdout
    assert "Wrote clean.highlights.mp4" in result.stdout
    assert set(range(180, 215)) <= set(play(Path("clean.highlights.mp4")).numbers)


def test_an_uneventful_video_is_said_to_be_so(tmp_path):
    assert "uneventful" in run(make_video(tmp_path / "calm.mp4", event=None), cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["gone\n.mp4"], 1, "gone\\n.mp4: no such file"),
        (["clean.mp4", "--length", "0"], 2, "length"),
        (["clean.mp4", "--lenght", "3"], 2, "--lenght"),
        (["clean.mp4", "--out", "reel.gif"], 2, "reel.gif"),
        (["clean.mp4", "--out", "clean.mp4/reel.mp4"], 1, "not a folder"),
        (["clean.mp4", "--out", "q.mp4", "--clips", "q.mp4/x"], 2, "as a folder"),
        (["clean.mp4", "--keyframes", "k.webp"], 2, ".jpg"),
        (["clean.mp4", "--model", "clean.mp4"], 1, "not a skimreel model"),
        (["clean.mp4", "--events", "a.png", "--keyframes", "a.png"], 2, "two outputs"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(video, arguments, status, cause):
    result = run(*arguments)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in line
    assert list(Path().iterdir()) == [Path("clean.mp4")]


def test_an_existing_output_needs_force(video):
    Path("reel.mp4").write_text("mine")
    with pytest.raises(skimreel.SkimreelError, match=r"reel\.mp4: .*--force"):
        skimreel.summarize(video, out="reel.mp4", progress=lambda *_: pytest.fail("work began"))
    assert Path("reel.mp4").read_text() == "mine"
    skimreel.summarize(video, out="reel.mp4", force=True)
    assert play(Path("reel.mp4")).numbers


def test_force_replaces_old_key_frames_and_nothing_else(video, analysis):
    skimreel.summarize(video, from_=analysis, keyframes="stills", keyframe_count=4)
    Path("stills/holiday.jpg").write_text("mine")
    with pytest.raises(skimreel.SkimreelError, match="--force"):
        skimreel.summarize(video, from_=analysis, keyframes="stills")
    skimreel.summarize(video, from_=analysis, keyframes="stills", force=True)
    assert len(list(Path("stills").iterdir())) == 2
    assert Path("stills/holiday.jpg").read_text() == "mine"


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_the_input_is_never_an_output(video, original, link):
    out = Path("link.mp4") if link else Path("../", Path.cwd().name, "clean.mp4")
    if link:
        link(out, video)
    with pytest.raises(skimreel.SkimreelError, match="never overwritten"):
        skimreel.summarize(video, out=out, force=True)
    assert video.read_bytes() == original.read_bytes()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_job_leaves_the_earlier_output(video, stop):
    Path("reel.mp4").write_text("earlier")
    slow = ["clean.mp4", "--out", "reel.mp4", "--force", "--length", "100%", "--height", "2160"]
    with subprocess.Popen(
        [*COMMAND, *slow],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        while not any(folders for *_, folders in os.walk(".") if "draft.mp4" in folders):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.send_signal(stop)
        assert process.communicate(timeout=60)[1] == b"interrupted\n"
    assert process.returncode == 130
    assert sorted(path.name for path in Path().iterdir()) == ["clean.mp4", "reel.mp4"]
    assert Path("reel.mp4").read_text() == "earlier"


@pytest.mark.parametrize("entry", ["skimreel", "summarize_alone"])
def test_an_interrupt_during_the_imports_gives_no_traceback(entry):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "pydantic":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
from skimreel.cli.main import {entry}
{entry}()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (130, b"interrupted\n")


@pytest.mark.parametrize(
    "output",
    [
        ["--out", "old.mp4"],
        ["--out", "old.mkv"],
        ["--events", "old.json"],
        ["--keyframes", "old.jpg"],
        ["--clips", "new/clips"],
    ],
)
def test_a_full_disk_leaves_the_earlier_output(video, output):
    earlier = [Path(f"old.{suffix}") for suffix in ("mp4", "mkv", "json", "jpg")]
    for path in earlier:
        path.write_text("earlier")
    result = run(
        "clean.mp4",
        *output,
        "--force",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert (result.returncode, result.stderr) == (1, f"error: {output[1]}: file too large\n")
    assert set(Path().iterdir()) == {Path("clean.mp4"), *earlier}
    assert {path.read_text() for path in earlier} == {"earlier"}


def test_a_terminal_shows_progress_with_time_left(video):
    screen, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, "clean.mp4"], stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True
    )
    shown = os.read(screen, 2**16).decode(errors="replace")
    assert "Analysing" in shown
    assert "left" in shown


def test_a_job_imports_no_torch_and_help_no_decoder(video):
    def imported(*arguments):
        return subprocess.run(
            [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments],
            capture_output=True,
            text=True,
            check=True,
        ).stderr.split()

    job = imported("clean.mp4")
    assert "onnxruntime" in job
    assert "torch" not in job
    assert not {"av", "numpy", "onnxruntime"} & set(imported("--help"))
