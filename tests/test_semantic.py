import os
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from PIL import Image
from skimage import data

import skimreel
from tests.footage import make_video

HUB_NAME = "microsoft/xclip-base-patch32"
SHOTS = {
    "an astronaut": "astronaut",
    "a cat": "chelsea",
    "a cup of coffee": "coffee",
    "a rocket on a launch pad": "rocket",
}

downloads = pytest.mark.skipif(
    not os.environ.get("SKIMREEL_TEST_XCLIP"),
    reason="set SKIMREEL_TEST_XCLIP=1 to download X-CLIP (790 MB)",
)


@pytest.fixture(scope="module")
def photos():
    return [
        np.array(Image.fromarray(getattr(data, name)()).resize((224, 224)))
        for name in SHOTS.values()
    ]


@pytest.fixture(scope="module")
def slides(photos, tmp_path_factory):
    path = tmp_path_factory.mktemp("slides") / "slides.mp4"
    return make_video(
        path, seconds=32, rate=5, event=(9, 12), draw=lambda _, t: photos[int(t // 8)]
    )


@downloads
def test_a_query_moves_the_best_event_and_the_reel(slides):
    analysis = skimreel.analyze(slides, query="a dog")
    for place, text in enumerate(SHOTS):
        analysis = skimreel.summarize(
            slides, from_=analysis, query=text, events=slides.with_suffix(".json"), force=True
        )
        top, (first, last) = (
            max(analysis.events, key=lambda event: event.score),
            (8 * place, 8 * place + 8),
        )
        assert first - 1 <= top.start < top.end <= last + 1, text
        assert all(first <= span.start and span.end <= last for span in analysis.summary), text
    assert skimreel.analyze(slides, query=text) == analysis


@downloads
def test_an_archive_is_searched_by_text_with_xclip_from_a_folder(slides, tmp_path):
    folder = Path(
        *{
            Path(hf_hub_download(HUB_NAME, name)).parent
            for name in ("model.safetensors", "tokenizer.json")
        }
    )
    assert not skimreel.annotate(slides, out=tmp_path, semantic=True, xclip=folder).failed
    found = skimreel.search(tmp_path, query="a cup of coffee", xclip=folder)
    assert [(match.start, match.end) for match in found] == [pytest.approx((16, 24), abs=1)]
    assert skimreel.search(tmp_path, query="a giraffe", xclip=folder) == []


@downloads
def test_the_embeddings_are_those_of_the_published_model(photos):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from skimreel.training.visual.teacher import XClip
    from skimreel.xclip.encoders import load_xclip

    published, own, pictures = XClip(HUB_NAME), load_xclip(None), np.stack(photos)
    expected = published.embed_pictures(torch.from_numpy(pictures)).numpy()
    assert (own.embed_pictures(pictures) * expected).sum(axis=1).min() > 0.99
    assert own.embed_text("a dog jumps") @ published.embed_texts(["a dog jumps"])[0].numpy() > 0.99


def test_what_stands_in_the_way_is_named(video, analysis):
    with pytest.raises(skimreel.UsageError, match="made without --semantic"):
        skimreel.summarize(video, from_=analysis, query="a dog")
    for name in ("model.safetensors", "tokenizer.json"):
        Path(name).write_text("{}")
    with pytest.raises(
        skimreel.SkimreelError, match=r"model\.safetensors: this is not microsoft/xclip"
    ):
        skimreel.analyze(video, semantic=True, xclip=".")
