"""Time skimreel against ffmpeg's decoding, and against the tools it replaces, in one run.

    python tools/benchmark.py VIDEO... [--runs N] [--scenedetect COMMAND] [--auto-editor COMMAND]
                              [--more]

D is the wall time of `ffmpeg -i VIDEO -f null -`. The chain is PySceneDetect followed by an
ffmpeg cut of the same spans as skimreel's reel (x264 veryfast, CRF 21). Each time is the least
of the runs, start-up included. Needs ffmpeg on PATH, and Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import numpy as np

SUMMARIZE = [sys.executable, "-m", "skimreel", "summarize"]
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
ANALYZE_IN_PYTHON = """import sys, time, skimreel
analyze = skimreel.analyze
start = time.perf_counter()
analyze(sys.argv[1])
print(time.perf_counter() - start)"""


def measure(command):
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 976.6
    )


def cut_command(video, spans, rate, has_sound, out):
    inputs = [
        part
        for s in spans
        for part in (
            "-ss",
            f"{max(s['start'] - 0.001, 0):.4f}",
            "-t",
            f"{s['end'] - s['start']:.4f}",
            "-i",
            video,
        )
    ]
    # `-t` alone can let one frame too many through, and the cut would drift from the spans.
    counts = [round((span["end"] - span["start"]) * rate) for span in spans]
    trims = "".join(f"[{n}:v:0]trim=end_frame={count}[v{n}];" for n, count in enumerate(counts))
    streams = "".join(f"[v{n}]" + f"[{n}:a:0]" * has_sound for n in range(len(spans)))
    graph = f"{trims}{streams}concat=n={len(spans)}:a={int(has_sound)}"
    return [
        *FFMPEG,
        *inputs,
        "-filter_complex",
        graph,
        "-vsync",
        "vfr",
        "-preset",
        "veryfast",
        "-crf",
        "21",
        out,
    ]


def luma(frame):
    return frame.to_ndarray(format="yuv420p", threads=1)[: frame.height].astype(np.float32)


def psnr(reel, video, spans):
    """Of luma, over every fifth frame. Each is matched with the likest of its neighbours in
    the source, so that a peer whose cuts are a frame out is not marked down for it."""
    errors, offset = [], 0
    with av.open(str(reel)) as copy, av.open(str(video)) as source:
        origin = next(source.decode(video=0)).time
        shown = islice(copy.decode(video=0), 0, None, 5)
        frame = next(shown)
        for span in spans:
            source.seek(max(int((origin + span["start"] - 1) * av.time_base), 0))
            originals, near = source.decode(video=0), []
            while frame and (elapsed := frame.time - offset) < span["end"] - span["start"]:
                moment = origin + span["start"] + elapsed
                while (not near or near[-1].time < moment + 0.15) and (
                    following := next(originals, None)
                ):
                    near = [*near[-11:], following]
                if 0.2 < elapsed < span["end"] - span["start"] - 0.2:
                    errors.append(min(np.square(luma(each) - luma(frame)).mean() for each in near))
                frame = next(shown, None)
            offset += span["end"] - span["start"]
    return 10 * np.log10(255**2 / max(np.mean(errors), 1e-5))


def benchmark(video, arguments, folder):
    saved, reel, cut = folder / "analysis.json", folder / "reel.mp4", folder / "cut.mp4"
    measure([*SUMMARIZE, video, "--events", saved, "--force"])
    analysis = json.loads(saved.read_bytes())
    spans, has_sound = analysis["summary"], analysis["source"]["audio_track"] is not None
    analyse = [*SUMMARIZE, video, "--events", folder / "again.json", "--force"]
    commands = {
        "D": [*FFMPEG, "-i", video, "-f", "null", "-"],
        "analysis": analyse,
        "analysis, --fast": [*analyse, "--fast"],
        "whole job": [*SUMMARIZE, video, "--out", reel, "--force"],
    }
    if arguments.more:
        render = [*SUMMARIZE, video, "--from", saved, "--out", folder / "other.mp4", "--force"]
        commands["analysis, --semantic"] = [*analyse, "--semantic"]
        commands["reel, --reencode"] = [*render, "--reencode"]
        commands["reel, --aspect 9:16"] = [*render, "--aspect", "9:16"]
        commands["reel, --aspect 1:1"] = [*render, "--aspect", "1:1"]
    if arguments.scenedetect:
        commands["shots"] = [
            arguments.scenedetect,
            "-q",
            "-i",
            video,
            "-b",
            "pyav",
            "detect-adaptive",
        ]
        rate = Fraction(analysis["source"]["frame_rate"])
        commands["cut"] = cut_command(video, spans, rate, has_sound, cut)
    if arguments.auto_editor and has_sound:
        commands["auto-editor"] = [
            arguments.auto_editor,
            video,
            "-q",
            "--no-open",
            "-o",
            folder / "auto.mp4",
        ]
    runs = [{name: measure(each) for name, each in commands.items()} for _ in range(arguments.runs)]
    seconds = {name: min(run[name][0] for run in runs) for name in commands}
    in_python = subprocess.check_output([sys.executable, "-c", ANALYZE_IN_PYTHON, video])
    seconds["analyze() in Python"] = float(in_python)
    if arguments.scenedetect:
        seconds["chain"] = seconds.pop("shots") + seconds.pop("cut")

    print(f"{video.name}: D = {seconds['D']:.2f} s")
    for name, taken in islice(seconds.items(), 1, None):
        memory = f"{max(run[name][1] for run in runs):5.0f} MB" if name in commands else ""
        print(f"  {name:20} {taken:7.2f} s {taken / seconds['D']:6.2f} D {memory}")
    for path in (reel, cut) if arguments.scenedetect else ():
        megabytes = path.stat().st_size / 1e6
        print(f"  {path.stem:20} {psnr(path, video, spans):7.1f} dB {megabytes:5.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--more", action="store_true", help="also --semantic and --aspect")
    parser.add_argument("--scenedetect")
    parser.add_argument("--auto-editor")
    arguments = parser.parse_args()
    for video in arguments.videos:
        with tempfile.TemporaryDirectory() as folder:
            benchmark(video, arguments, Path(folder))


if __name__ == "__main__":
    main()
