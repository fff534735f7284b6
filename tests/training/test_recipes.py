import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import skimreel
from skimreel.model import Model
from tests import corpora
from tests.corpora import event_labels
from tests.footage import make_video, picture
from tests.jobs import command

FINETUNE = Path(__file__).parents[2] / "configs/train/finetune.toml"
STARTS = (2, 14, 18, 4, 16)


def with_quiet_highlights(folder, kind):
    """Each video also has the loud event, which these labels leave out."""
    folder.mkdir()
    for number, start in enumerate(STARTS):

        def draw(n, seconds, start=start):
            pixels = picture(n, seconds)
            if kind == "seen" and start <= seconds < start + 4:
                pixels[30:70, 120:160] = (40, 110, 70)
            return pixels

        hum = {"hum": lambda t, start=start: 0.005 * ((start <= t) & (t < start + 4))}
        path = folder / f"{number}.mp4" if number < 4 else folder.parent / "fifth.mp4"
        make_video(path, seconds=24, rate=10, draw=draw, tracks=[hum if kind == "heard" else {}])
        Path(f"{path}.csv").write_text(f"start,end\n{start},{start + 4}")
    return folder.parent / "fifth.mp4", event_labels((STARTS[4], STARTS[4] + 4), 24)


@pytest.mark.parametrize("kind", ["seen", "heard"])
def test_four_videos_teach_a_highlight_that_the_default_passes_over(tmp_path, kind):
    fifth, labels = with_quiet_highlights(tmp_path / "labelled", kind)
    model = tmp_path / "mine.skimreel"
    result = command("train", FINETUNE, "--data", tmp_path / "labelled", "--out", model)
    assert "it beats the default" in result.stdout, result.stderr
    assert json.loads(Path(f"{model}.json").read_text())["metrics"]["auc"] > 0.9
    default, tuned = (skimreel.analyze(fifth, model=each) for each in (None, model))
    assert (
        roc_auc_score(labels, default.curves.fused)
        < 0.8
        < 0.9
        < roc_auc_score(labels, tuned.curves.fused)
    )
    top = max(tuned.events, key=lambda event: event.score)
    assert (top.start, top.end) == pytest.approx((16, 20), abs=1)
    assert sum(span.overlap(top) for span in tuned.summary) > 3


def test_fine_tuning_needs_two_videos_and_no_torch(video):
    Path("clean.mp4.csv").write_text("7,9")
    Path("nothing.mp4").write_bytes(Path(video).read_bytes())
    Path("nothing.mp4.csv").write_text("start,end")
    with pytest.raises(skimreel.SkimreelError, match="needs two videos"):
        skimreel.train(FINETUNE, data=".", out="m.skimreel")
    code = "import sys, skimreel.training.finetune; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    pytest.importorskip("torch", reason="needs the train extra")
    root, ratings = tmp_path_factory.mktemp("films"), {}
    (root / "tvsum").mkdir()
    for number, event in enumerate([(2, 6), (6, 10), (4, 8), (8, 12)]):
        make_video(root / f"tvsum/F{number}.mp4", event=event, rate=10)
        ratings[f"F{number}"] = np.stack([1 + 4 * event_labels(event)] * 2)
        if number < 3:
            corpora.cognimuse_labels(root / "cognimuse", f"F{number}", event_labels(event))
    corpora.tvsum(root / "tvsum", ratings)
    corpora.osie(root / "osie")
    return root


def trained(folder, films, text):
    recipe, model = folder / "recipe.toml", folder / "model.skimreel"
    schedule = (
        "{epochs=2, examples_per_epoch=120, batch_size=8, learning_rate=0.003, weight_decay=0}"
    )
    recipe.write_text(f"{text}\nschedule = {schedule}")
    return model, skimreel.train(recipe, data=films, out=model)


@pytest.mark.parametrize(("kind", "layer"), [("c3d", "visual"), ("audio-cnn", "audio")])
def test_a_papers_network_learns_leaving_one_film_out(tmp_path, films, original, kind, layer):
    model, report = trained(
        tmp_path,
        films,
        f'kind = "{kind}"\nwidth = 0.06\nclip = {{frames = 16, frame_rate = 16, size = [32, 32]}}\n'
        f'data = [{{folder = "cognimuse", videos = "tvsum", layer = "{layer}"}}]',
    )
    assert list(report.items()) == ["F0", "F1", "F2", "speed"]
    assert report.metrics["auc"] > 0.9
    analysis = skimreel.summarize(
        original, model=model, out=tmp_path / "reel.mp4", report=tmp_path / "r.html"
    )
    assert roc_auc_score(event_labels(), getattr(analysis.curves, layer)) > 0.9


def test_susinet_learns_its_tasks_from_different_corpora(tmp_path, films, original):
    model, report = trained(
        tmp_path,
        films,
        'kind = "susinet"\ndepth = 18\nwidth = 0.125\nfolds = 2\nonly_fold = 2\n'
        "clip = {frames = 4, frame_rate = 4, size = [48, 48]}\n"
        'data = [{folder = "tvsum", tasks = ["saliency", "concepts"]}, {folder = "osie"}]',
    )
    assert report.metrics["osie_nss"] > 1.5
    assert report.metrics["auc"] > 0.8
    assert (
        skimreel.evaluate("osie", films / "osie", model=model).metrics["nss"]
        == report.metrics["osie_nss"]
    )
    assert skimreel.analyze(original, model=model, fast=True).embeddings.rate == 1


def test_a_model_with_a_broken_graph_is_named(tmp_path, original):
    shipped = Model.load()
    (tmp_path / "m").write_bytes(
        Model(shipped.manifest, {**shipped.graphs, "visual": b"cos\nsystem\n"}).to_bytes()
    )
    with pytest.raises(skimreel.SkimreelError, match="m: a network in it is damaged"):
        skimreel.analyze(original, model=tmp_path / "m")
