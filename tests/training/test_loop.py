import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

import skimreel
from skimreel.training.loop import Task, fit
from skimreel.training.recipe import Schedule

POINTS = np.random.default_rng(0).normal(size=(200, 2)).astype("f")
COLUMNS = {"x": POINTS, "y": POINTS @ np.float32([2, -1]), "held_out": np.arange(200) < 20}


def train(checkpoint, on_step=lambda batch: None, odds=None):
    torch.manual_seed(0)
    network = torch.nn.Linear(2, 1)

    def losses(batch):
        if network.training:
            on_step(batch)
        return {"error": (network(batch["x"])[:, 0] - batch["y"]).square().mean()}

    task = Task(COLUMNS["held_out"], Task.of(COLUMNS, losses).examples, losses, odds)
    schedule = Schedule(epochs=10, batch_size=10, learning_rate=0.2, weight_decay=0)
    fit(network, [task], schedule, checkpoint, seed=1)
    return network.weight[0].tolist()


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    steps = []

    def stop_once(batch):
        steps.append(batch)
        if len(steps) == 40:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken.pt", stop_once)
    assert (
        train(tmp_path / "broken.pt", stop_once)
        == train(tmp_path / "whole.pt")
        == pytest.approx([2, -1], abs=0.03)
    )
    assert len(steps) == 40 + 8 * 18
    assert not any(batch["held_out"].any() for batch in steps)


def test_odds_balance_a_rare_class(tmp_path):
    is_rare, drawn = COLUMNS["y"] > 3, []
    odds = np.where(is_rare, 1 / is_rare[20:].sum(), 1 / (~is_rare[20:]).sum())
    train(tmp_path / "c.pt", lambda batch: drawn.extend((batch["y"] > 3).tolist()), odds)
    assert np.mean(drawn) == pytest.approx(0.5, abs=0.05)


def test_a_run_that_diverges_stops(tmp_path):
    with pytest.raises(skimreel.SkimreelError, match="diverged"):
        train(tmp_path / "c.pt", lambda batch: batch["y"].fill_(torch.nan))


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_share_each_batch_and_agree(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    place |= {"WORLD_SIZE": "2", "TORCHELASTIC_RUN_ID": "test"}
    command = [sys.executable, __file__, tmp_path / "c.pt"]
    runs = [
        subprocess.Popen(
            command, env=os.environ | place | {"RANK": rank}, stdout=subprocess.PIPE, text=True
        )
        for rank in "01"
    ]
    first, second = (
        [float(word) for word in run.communicate(timeout=120)[0].split()] for run in runs
    )
    assert first == second == pytest.approx([2, -1, 5], abs=0.03)


if __name__ == "__main__":
    sizes = []
    print(*train(Path(sys.argv[1]), lambda batch: sizes.append(len(batch["x"]))), max(sizes))
