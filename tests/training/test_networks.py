from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from skimreel.documents import read_toml  # noqa: E402
from skimreel.model import SHIPPED_MODEL, Model  # noqa: E402
from skimreel.saliency.graph import Graph  # noqa: E402
from skimreel.training.audio.network import AudioNetwork  # noqa: E402
from skimreel.training.export import export_graph  # noqa: E402
from skimreel.training.loop import fit  # noqa: E402
from skimreel.training.recipe import Recipe, Schedule  # noqa: E402
from skimreel.training.visual.network import VisualNetwork  # noqa: E402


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
    log_mel = Graph(Model.load(SHIPPED_MODEL).audio_graph)(waveforms=sound[None].astype("f"))[
        "log_mel"
    ]
    assert log_mel[0] == pytest.approx(10 * np.log10(power.T), abs=0.05)


@pytest.mark.parametrize(
    ("kind", "shapes"),
    [
        (AudioNetwork, {"waveforms": (16000,)}),
        (VisualNetwork, {"clips": (16, 64, 112, 3), "middles": (128, 224, 3)}),
    ],
)
def test_an_exported_graph_agrees_with_torch_at_another_batch_size(kind, shapes):
    torch.manual_seed(0)

    def inputs(batch):
        noise = {name: torch.rand(batch, *shape) for name, shape in shapes.items()}
        return noise if kind is AudioNetwork else {k: (255 * v).byte() for k, v in noise.items()}

    network = kind(5)
    graph, example = Graph(export_graph(network, **inputs(2))), inputs(3)
    outputs = graph(**{name: tensor.numpy() for name, tensor in example.items()})
    for name, expected in network(**example).items():
        assert outputs[name] == pytest.approx(expected.detach().numpy(), rel=0.01, abs=2e-4), name


def test_the_loop_learns_and_resumes_from_its_checkpoint(tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 2)).astype("f")
    columns = {"x": points, "y": points @ np.float32([2, -1]), "held_out": np.arange(200) < 20}
    schedule = Schedule(epochs=10, batch_size=10, learning_rate=0.2, weight_decay=0)
    steps = []

    def train(stop_at):
        network = torch.nn.Linear(2, 1)

        def losses(batch):
            steps.extend([1] * network.training)
            if len(steps) == stop_at:
                raise KeyboardInterrupt
            return {"error": (network(batch["x"])[:, 0] - batch["y"]).square().mean()}

        fit(network, losses, columns, schedule, tmp_path / "checkpoint.pt")
        return network.weight[0].tolist()

    with pytest.raises(KeyboardInterrupt):
        train(stop_at=40)
    assert train(stop_at=None) == pytest.approx([2, -1], abs=0.03)
    assert len(steps) == 40 + 8 * 18


def test_the_shipped_model_has_the_classes_of_its_recipe():
    recipe = read_toml(Recipe, Path(__file__).parents[2] / "configs/train/default.toml")
    manifest = Model.load(SHIPPED_MODEL).manifest
    assert [each.name for each in manifest.concepts] == list(recipe.visual.concepts)
    assert [each.name for each in manifest.sounds] == list(recipe.audio.classes)
    assert SHIPPED_MODEL.stat().st_size < 25e6
