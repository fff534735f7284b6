import json
import shutil
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import skimreel
from tests import corpora
from tests.corpora import cognimuse_labels, event_labels
from tests.jobs import command


def test_cognimuse_is_scored_by_layer_and_lists_what_is_missing(video, analysis):
    Path(video).rename("AR_LONDON.MP4")
    cognimuse_labels(
        Path("deep/down"), "AR_LONDON", event_labels(), folders=["Audio", "AVS"], variable="IF"
    )
    cognimuse_labels(Path("deep"), "GLA", event_labels())
    result = command("evaluate", "cognimuse", ".", "--json", "figures.json", "--plot", "roc.png")
    metrics = json.loads(Path("figures.json").read_text())["metrics"]
    for layer in ("audio", "fused"):
        assert metrics[f"auc_{layer}"] == pytest.approx(
            roc_auc_score(event_labels(), getattr(analysis.curves, layer))
        )
    assert metrics["recall_50"] == 1
    assert 1 / 3 <= metrics["precision_50"] < metrics["precision_20"]
    assert {
        "auc_fused_rule_min",
        "auc_fused_random",
        "auc_fused_loudness",
        "auc_fused_motion",
    } <= set(metrics)
    assert "GLA: no video" in result.stdout
    assert "AR_LONDON: no Visual labels" in result.stdout
    assert Image.open("roc.png").width > 500


def test_a_film_of_another_length_needs_its_offset_and_speed(video):
    Path(video).rename("BMI.mkv")
    cognimuse_labels(Path(), "BMI", event_labels((2.4, 4), seconds=6))
    with pytest.raises(
        skimreel.SkimreelError, match=r"length is 0:12.0, but the labels run from 0:00.0 to 0:06.0"
    ):
        skimreel.evaluate("cognimuse", ".")
    Path("timing.toml").write_text('[films.bmi]\noffset = "0:04"\nspeed = "4/5"')
    assert skimreel.evaluate("cognimuse", ".", config="timing.toml").metrics["auc_fused"] > 0.98
    Path("timing.toml").write_text("[films.BMI]\noffset = 8")
    with pytest.raises(skimreel.SkimreelError, match=r"run from 0:08.0 to 0:14.0"):
        skimreel.evaluate("cognimuse", ".", config="timing.toml")


def test_written_labels_read_back(video):
    skimreel.summarize(video, cognimuse="labels")
    assert skimreel.evaluate("cognimuse", "labels", videos=".").metrics["auc_fused"] > 0.98


def test_tvsum_follows_its_protocol_and_its_halves(video, analysis):
    rng = np.random.default_rng(0)
    ratings = {
        n: 1 + 2 * event_labels() + rng.integers(0, 3, (3, 12)).repeat(25, 1)
        for n in ("clean", "gone")
    }
    corpora.tvsum(Path(), ratings)
    report, grades = skimreel.evaluate("tvsum", "."), ratings["clean"]
    assert report.metrics["rho"] == pytest.approx(
        np.mean([spearmanr(g, analysis.curves.fused)[0] for g in grades])
    )
    assert report.metrics["rho_human"] == pytest.approx(
        spearmanr(grades.T)[0][np.triu_indices(3, 1)].mean()
    )
    assert report.missing == ["gone: no video"]
    with pytest.raises(skimreel.SkimreelError, match="no video was found for gone"):
        skimreel.evaluate("tvsum", ".", part="test")


def test_another_systems_curves_need_no_videos(tmp_path):
    (tmp_path / "GT").mkdir()
    (tmp_path / "theirs").mkdir()
    choices = np.c_[event_labels((10, 16), 40), event_labels((30, 36), 40)]
    for name in ("Base jumping", "Cooking"):
        savemat(tmp_path / f"GT/{name}.mat", {"user_score": 2 * choices, "FPS": np.uint8(25)})
    np.save(tmp_path / "theirs/Base jumping.npy", event_labels((10, 16), 40, rate=2))
    rows = [
        f"{n};{0.9 if 12 <= n < 16 or 20 <= n < 22 else 0.1}".replace(".", ",") for n in range(40)
    ]
    (tmp_path / "theirs/cooking.csv").write_text("\n".join(["time;score", *rows]))
    report = skimreel.evaluate("summe", tmp_path, scores=tmp_path / "theirs")
    assert report.items()["Base jumping"]["f1"] == 1
    assert report.items()["Cooking"]["f1"] == pytest.approx(2 / 3)
    assert report.metrics["f1_human"] == 0
    interval = next(f.interval for f in report.figures() if f.name == "f1")
    assert interval == pytest.approx((2 / 3, 1))
    np.save(tmp_path / "theirs/Cooking.npy", np.arange(40))
    with pytest.raises(skimreel.SkimreelError, match="both are named for cooking"):
        skimreel.evaluate("summe", tmp_path, scores=tmp_path / "theirs")
    for folder in ("videos", "reels"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "Cooking.mp4").touch()
    with pytest.raises(skimreel.SkimreelError, match=r"reels/Cooking\.mp4 and .* both are named"):
        skimreel.evaluate("summe", tmp_path)


def test_an_analysis_is_reused_until_its_video_changes(video, monkeypatch):
    Path("clean.mp4.csv").write_text("7,9")
    first = skimreel.evaluate("spans", ".", json="figures.json").metrics
    monkeypatch.setattr("skimreel.evaluation.cache.perceive", lambda *_, **__: 1 / 0)
    assert skimreel.evaluate("spans", ".", json="figures.json").metrics == first
    with pytest.raises(skimreel.SkimreelError, match="exists already"):
        skimreel.evaluate("spans", ".", json="figures.json", fusion="max")
    Path("mine.png").touch()
    with pytest.raises(skimreel.SkimreelError, match="exists already"):
        skimreel.evaluate("spans", ".", json="figures.json", plot="mine.png")
    with Path(video).open("ab") as file:
        file.write(bytes(8))
    with pytest.raises(ZeroDivisionError):
        skimreel.evaluate("spans", ".")


@pytest.mark.parametrize(("dataset", "items"), [("osie", ["1501", "1502"]), ("hevc33", ["Left"])])
def test_gaze_finds_what_the_viewers_looked_at(tmp_path, dataset, items):
    getattr(corpora, dataset)(tmp_path)
    report = skimreel.evaluate(dataset, tmp_path)
    assert list(report.items()) == items
    metrics = skimreel.evaluate(dataset, tmp_path, part="all").metrics
    assert metrics["nss"] > 3 > 1 > metrics["nss_centre"]
    assert min(metrics["auc_judd"], metrics["auc_shuffled"], metrics["auc_borji_human"]) > 0.9
    assert metrics["emd"] < metrics["emd_random"]


def test_a_probe_tells_tones_from_noise_in_the_last_fold(tmp_path):
    (tmp_path / "audio").mkdir()
    rng, rows = np.random.default_rng(0), ["filename,fold,category"]
    for fold in range(1, 6):
        tone = np.sin(np.arange(32000) * rng.uniform(0.2, 0.4))
        for category, sound in (("car_horn", tone), ("rain", rng.uniform(-1, 1, 32000))):
            rows.append(f"{fold}{category}.wav,{fold},{category}")
            with wave.open(str(tmp_path / f"audio/{fold}{category}.wav"), "w") as file:
                file.setparams((1, 2, 16000, 0, "NONE", ""))
                file.writeframes((8000 * sound).astype("<i2").tobytes())
    (tmp_path / "esc50.csv").write_text("\n".join(rows))
    report = skimreel.evaluate("esc50", tmp_path)
    assert (report.metrics["accuracy"], report.metrics["accuracy_random"]) == (1, 0.5)
    assert all(item.startswith("5") for item in report.items())


@pytest.mark.parametrize(
    "dataset", ["cognimuse", "tvsum", "summe", "spans", "osie", "hevc33", "esc50", "objects"]
)
def test_a_folder_without_the_corpus_is_named(tmp_path, dataset):
    with pytest.raises(skimreel.SkimreelError, match=f"^{tmp_path}: "):
        skimreel.evaluate(dataset, tmp_path)


def test_a_damaged_label_file_is_named(video):
    shutil.copy(video, "ydata-tvsum50.mat")
    shutil.copy(video, "Labs_X_AVS_IF23.mat")
    for dataset in ("tvsum", "cognimuse"):
        with pytest.raises(skimreel.SkimreelError, match=r"\.mat: it is damaged"):
            skimreel.evaluate(dataset, ".")
