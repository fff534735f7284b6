from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

from skimreel.graph import Graph
from skimreel.model import SHIPPED_MODEL, ClipFormat, Model
from skimreel.training.audio.network import AudioNetwork
from skimreel.training.decoder import Fsrm
from skimreel.training.export import export_graph
from skimreel.training.papers.base import Conv3d
from skimreel.training.papers.koutras import AudioCnn, C3d
from skimreel.training.papers.susinet import ResNet3d, Susinet
from skimreel.training.recipe import read_recipe
from skimreel.training.spatial.network import DeepNetwork, GazeNetwork
from skimreel.training.visual.network import VisualNetwork

RECIPES = Path(__file__).parents[2] / "configs/train"
CLIP = {"clips": (16, 112, 112, 3)}


def test_the_shipped_front_end_is_librosas_log_mel():
    librosa = pytest.importorskip("librosa", reason="needs the dev extra")
    times = np.arange(16000) / 16000
    sound = 0.3 * np.sin(2 * np.pi * 3000 * times**2) + np.random.default_rng(0).normal(
        0, 0.01, 16000
    )
    power = librosa.feature.melspectrogram(
        y=np.pad(sound, 120, "reflect"),
        sr=16000,
        n_fft=400,
        hop_length=160,
        center=False,
        n_mels=64,
        fmin=60,
        fmax=7800,
        htk=True,
        norm=None,
    )
    log_mel = Graph(Model.load().graphs["audio"])(waveforms=sound[None].astype("f"))["log_mel"]
    assert log_mel[0] == pytest.approx(10 * np.log10(power.T), abs=0.05)


@pytest.mark.parametrize(
    ("make", "shapes"),
    [
        (lambda: AudioNetwork(5), {"waveforms": (16000,)}),
        (lambda: VisualNetwork(5), {"clips": (16, 64, 112, 3), "middles": (128, 224, 3)}),
        (lambda: GazeNetwork("fsrm"), {"frames": (2, 96, 128, 3)}),
        (DeepNetwork, {"pictures": (224, 224, 3)}),
        (lambda: C3d(ClipFormat(size=(112, 112)), 1, 0), CLIP),
        (lambda: AudioCnn(1, 5), {"waveforms": (16000,)}),
        (lambda: Susinet(50, 1, 5), CLIP),
    ],
    ids=["audio", "visual", "gaze", "deep", "c3d", "audio-cnn", "susinet"],
)
@torch.no_grad()
def test_an_exported_graph_agrees_with_torch_at_another_batch_size(make, shapes):
    torch.manual_seed(0)

    def inputs(batch):
        noise = {name: torch.rand(batch, *shape) for name, shape in shapes.items()}
        return noise if "waveforms" in noise else {k: (255 * v).byte() for k, v in noise.items()}

    network = make()
    graph, example = Graph(export_graph(network, inputs(1))), inputs(2)
    outputs = graph(**{name: tensor.numpy() for name, tensor in example.items()})
    for name, expected in network(**example).items():
        assert np.abs(outputs[name] - expected.numpy()).max() <= 1e-3 * expected.abs().max(), name


def shapes_after(network, kinds, inputs):
    shapes = []
    for layer in network.modules():
        if isinstance(layer, kinds):
            layer.register_forward_hook(lambda _, __, out: shapes.append(tuple(out.shape[1:])))
    network.eval()(inputs)
    return shapes


@torch.no_grad()
def test_c3d_has_the_layers_of_its_paper():
    network = C3d(ClipFormat(size=(112, 112)), 1, 0)
    clip = torch.zeros(1, 16, 112, 112, 3)
    assert shapes_after(network, (torch.nn.MaxPool3d, torch.nn.Linear), clip) == [
        (64, 16, 56, 56),
        (128, 8, 28, 28),
        (256, 4, 14, 14),
        (512, 2, 7, 7),
        (512, 1, 4, 4),
        (4096,),
        (4096,),
        (2,),
    ]
    convolutions = [layer for layer in network.modules() if isinstance(layer, Conv3d)]
    assert [(c.kernel_size, c.stride) for c in convolutions] == [((3, 3, 3), (1, 1, 1))] * 8
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(78.0e6, rel=0.001)


@pytest.mark.parametrize(("depth", "parameters", "last"), [(18, 33.2e6, 512), (50, 46.2e6, 2048)])
@torch.no_grad()
def test_susinet_has_a_3d_resnet_and_attention_after_each_stage(depth, parameters, last):
    network = Susinet(depth, 1, 51).eval()
    assert sum(p.numel() for p in network.backbone.parameters()) == pytest.approx(
        parameters, rel=0.002
    )
    assert network.backbone.channels[-1] == last
    outputs = network(torch.zeros(1, 16, 112, 112, 3))
    shapes = {
        name: tuple(outputs[name].shape[1:])
        for name in ("saliency", "concepts", "gaze", "stage_gazes")
    }
    assert shapes == {
        "saliency": (2,),
        "concepts": (51,),
        "gaze": (28, 28),
        "stage_gazes": (4, 28, 28),
    }


@torch.no_grad()
def test_an_inflated_convolution_sees_a_still_as_the_flat_one_did():
    network = ResNet3d(18, 0.125)
    flat = {
        name: torch.randn(own[:, :, 0].shape) if own.ndim == 5 else own.clone()
        for name, own in network.state_dict().items()
    }
    network.inflate(flat)
    picture = torch.randn(1, 3, 32, 32)
    expected = torch.nn.functional.conv2d(picture, flat["conv1.weight"], stride=2, padding=3)
    assert torch.allclose(
        network.conv1(picture[:, :, None].expand(-1, -1, 4, -1, -1))[:, :, 0], expected, atol=1e-3
    )


def test_fsrm_halves_the_channels_with_a_matrix_that_follows_the_picture():
    torch.manual_seed(0)
    fsrm, first, second = Fsrm(8), torch.rand(1, 8, 6, 6), torch.rand(1, 8, 6, 6) ** 8
    assert fsrm(first).shape == (1, 4, 6, 6)
    assert not torch.allclose(fsrm(first) + fsrm(second), fsrm(first + second), atol=1e-4)


def test_two_frames_get_the_right_gradient_in_half_precision():
    torch.manual_seed(0)
    layer = Conv3d(64, 64, 3, padding=1).to(memory_format=torch.channels_last_3d)
    clips = torch.randn(12, 64, 2, 14, 14).contiguous(memory_format=torch.channels_last_3d)
    (full,) = torch.autograd.grad(layer(clips).square().sum(), layer.weight)
    with torch.autocast("cpu", torch.bfloat16):
        (half,) = torch.autograd.grad(layer(clips).float().square().sum(), layer.weight)
    assert (half - full).norm() < 0.02 * full.norm()


def test_every_recipe_reads_and_the_shipped_model_has_the_classes_of_its_own():
    recipes = {path: read_recipe(path) for path in RECIPES.rglob("*.toml")}
    recipe, manifest = recipes[RECIPES / "default.toml"], Model.load().manifest
    assert [each.name for each in manifest.concepts] == list(recipe.visual.concepts)
    assert [each.name for each in manifest.sounds] == list(recipe.audio.classes)
    assert SHIPPED_MODEL.stat().st_size < 25e6
