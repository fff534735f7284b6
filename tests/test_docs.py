"""The docs' commands run, their links lead somewhere, and they name every option."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import skimreel
from skimreel.archive.options import AnnotateOptions, SearchOptions
from skimreel.evaluation.options import EvaluationOutputs, EvaluationSettings
from skimreel.maps.options import MapOptions
from skimreel.settings import Outputs, Settings
from tests.corpora import ground
from tests.footage import make_video
from tests.jobs import command

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "pipeline/skimreel/weights/README.md",
]
# Blocks marked `shell` need a cluster or a GPU.
BLOCKS = [
    pytest.param(kind, text, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (kind, text) in enumerate(
        re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    )
    if kind == "python" or (not kind and re.match("summarize|skimreel", text))
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("files")
    shutil.copy(make_video(root / "film.mp4", seconds=95, rate=2), root / "movie.mp4")
    skimreel.summarize(root / "film.mp4", events=root / "film.mp4.edited.json")
    ground((80, 60)).save(root / "photo.jpg")
    (root / "labelled").mkdir()
    for name, start in (("a", 2), ("b", 7)):
        make_video(root / f"labelled/{name}.mp4", event=(start, start + 2), rate=5)
        (root / f"labelled/{name}.mp4.csv").write_text(f"{start},{start + 2}")
    shutil.copytree(root / "labelled", root / "videos")
    shutil.copytree(ROOT / "configs", root / "configs")
    return root


@pytest.mark.parametrize(("kind", "text"), BLOCKS)
def test_an_example_runs(files, tmp_path, kind, text):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    if kind == "python":
        subprocess.run([sys.executable, "-c", text], cwd=tmp_path, check=True)
        return
    if "--semantic" in text and not os.environ.get("SKIMREEL_TEST_XCLIP"):
        pytest.skip("set SKIMREEL_TEST_XCLIP=1 to download X-CLIP (790 MB)")
    for line in text.splitlines():
        result = command(*shlex.split(line.removeprefix("skimreel"), comments=True), cwd=tmp_path)
        assert (result.returncode, result.stderr.count("error")) == (0, 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        ]


@pytest.mark.parametrize(
    ("page", "tables"),
    [
        ("usage", [Outputs, Settings]),
        ("archives", [AnnotateOptions, SearchOptions]),
        ("evaluation", [EvaluationOutputs, EvaluationSettings]),
        ("maps", [MapOptions]),
    ],
)
def test_the_manual_names_every_option(page, tables):
    text = (ROOT / f"docs/{page}.md").read_text()
    names = {
        name
        for table in tables
        for name, option in table.options().items()
        if option.group != "file"
    }
    names -= set(Settings.options()) if page == "evaluation" else set()
    assert [name for name in names if f"--{name.replace('_', '-')}" not in text] == []


def test_the_example_settings_are_valid():
    assert Settings.gather(ROOT / "configs/teaser.toml", {}).length.amount == 30


@pytest.mark.parametrize(
    ("arguments", "library", "extra"),
    [
        ("map photo.jpg --out maps", "skimage", "maps"),
        ("summarize film.mp4 --cognimuse labels", "scipy", "evaluate"),
        ("annotate videos --out archive --scheduler 127.0.0.1:1", "distributed", "cluster"),
        ("train configs/train/c3d.toml --data labelled --out m", "torch", "train"),
    ],
)
def test_a_missing_extra_is_named_with_its_command(files, tmp_path, arguments, library, extra):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    code = f"import sys; sys.modules[{library!r}] = None; import skimreel.__main__"
    result = subprocess.run(
        [sys.executable, "-c", code, *arguments.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert f'pip install ".[{extra}]"' in result.stderr
