import numpy as np
import onnxruntime
import pytest

import skimreel
from tests.footage import make_video, picture
from tests.jobs import reel_of

HAS_CUDA = "CUDAExecutionProvider" in onnxruntime.get_available_providers()


@pytest.mark.skipif(HAS_CUDA, reason="needs a build without CUDA")
def test_an_absent_gpu_is_named(video):
    with pytest.raises(skimreel.SkimreelError, match=r"cuda is not available.*onnxruntime-gpu"):
        skimreel.summarize(video, device="CUDA")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_the_gpu_path_agrees_with_the_cpu(tmp_path, monkeypatch):
    """Without a GPU, this checks the batching and that each stage falls back."""
    video = make_video(
        tmp_path / "v.mp4",
        seconds=40,
        draw=lambda n, t: picture(n, t) if 6 < t < 33 else picture(0, 0.5),
    )
    on_cpu = skimreel.analyze(video, device="cpu")
    for module in ("analysis", "export.delivery"):
        monkeypatch.setattr(f"skimreel.{module}.working_device", lambda _: "cuda")
    on_gpu = skimreel.analyze(video)
    assert np.array(on_gpu.curves.fused) == pytest.approx(on_cpu.curves.fused, abs=0.02)
    assert reel_of(video, [(7, 8)], analysis=on_gpu, reencode=True).numbers == list(range(175, 200))
