"""The figures of docs/archives.md.

    python tools/benchmark_archive.py --mixed FOLDER --short VIDEO --typical VIDEO

Times `annotate` on a folder of mixed videos against the sum of ffmpeg's decoding times; on 1,000
copies of a short one, of which 50 are broken, here and on a Dask cluster of this machine; and
`search` on 10,000 copies of a typical video's analysis.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from distributed import LocalCluster

import skimreel

SKIMREEL = [sys.executable, "-m", "skimreel"]


def timed(*command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def mixed(videos, folder):
    decoding = sum(
        timed("ffmpeg", "-nostdin", "-i", path, "-f", "null", "-") for path in videos.iterdir()
    )
    for options in ([], ["--fast"]):
        out = folder / f"mixed{len(options)}"
        seconds = timed(*SKIMREEL, "annotate", videos, "--out", out, *options)
        analyses = list(out.glob("*.json"))
        hours = sum(skimreel.Analysis.load(path).source.duration for path in analyses) / 3600
        megabytes = sum(path.stat().st_size for path in analyses) / 1e6
        print(
            f"mixed {options}: {len(analyses)} videos, {hours:.2f} h, {seconds:.1f} s against"
            f" {decoding:.1f} s of decoding; {megabytes / hours:.1f} MB an hour"
        )


def thousand(short, folder):
    (videos := folder / "thousand").mkdir()
    content = short.read_bytes()
    for number in range(1000):
        (videos / f"{number}.mp4").write_bytes(content if number % 20 else content[: number // 4])
    command, start, memory = [*SKIMREEL, "annotate", videos, "--out"], time.perf_counter(), []
    run = psutil.Popen(
        [*command, folder / "here"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while run.poll() is None:
        with suppress(psutil.Error):
            memory.append(sum(each.memory_info().rss for each in (run, *run.children(True))) / 1e6)
        time.sleep(0.5)
    done, failed = (
        len(list(folder.glob("here/*.json"))),
        (folder / "here/failures.csv").read_text().count("\n") - 1,
    )
    print(f"1,000 files: {done} annotated, {failed} named, {time.perf_counter() - start:.1f} s")
    print("  MB, by quarter:", *(round(max(memory[: len(memory) * n // 4])) for n in (1, 2, 3, 4)))
    print(f"  again: {timed(*command, folder / 'here'):.2f} s")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=os.cpu_count(), **options) as cluster:
        before = time.process_time()  # the scheduler runs in this process
        seconds = timed(*command, folder / "there", "--scheduler", cluster.scheduler_address)
        print(
            f"  on Dask: {seconds:.1f} s; scheduler: {time.process_time() - before:.1f} ms a task"
        )


def searching(typical, folder):
    (archive := folder / "archive").mkdir()
    analysis = skimreel.analyze(typical)
    analysis.save(folder / "one.json")
    for number in range(10_000):
        shutil.copy(folder / "one.json", archive / f"{number}.mp4.json")
    labels = [label.name for event in analysis.events for label in event.labels]
    print(f"search: 10,000 analyses of {len(analysis.events)} events")
    rare, common = min(labels, key=labels.count), max(labels, key=labels.count)
    for name, label in (("first", rare), ("again", rare), ("again", common)):
        seconds = timed(*SKIMREEL, "search", archive, "--label", label)
        print(f"  {name}, {10_000 * labels.count(label)} matches: {seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"mixed": mixed, "short": thousand, "typical": searching}
    for name in parts:
        parser.add_argument(f"--{name}", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SKIMREEL_CACHE"] = folder
        for name, path in vars(parser.parse_args()).items():
            if path:
                parts[name](path, Path(folder))


if __name__ == "__main__":
    main()
