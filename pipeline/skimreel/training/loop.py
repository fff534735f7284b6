"""The one training loop."""

import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from skimreel.arrays import Integers
from skimreel.training.examples import Batch, Columns, rows
from skimreel.training.recipe import Schedule

Step = Callable[[Batch], dict[str, Tensor]]

_log = logging.getLogger(__name__)


def fit(
    network: nn.Module, losses: Step, columns: Columns, schedule: Schedule, checkpoint: Path
) -> None:
    """Minimise the sum of the named losses. Resumes from the checkpoint of the last epoch."""
    training = np.flatnonzero(~columns["held_out"])
    steps = max(len(training) // schedule.batch_size, 1)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, weight_decay=schedule.weight_decay, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, schedule.learning_rate, total_steps=steps * schedule.epochs, pct_start=0.15
    )
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        rates.load_state_dict(saved["rates"])

    for epoch in range(rates.last_epoch // steps, schedule.epochs):
        network.train()
        order = training[torch.randperm(len(training)).numpy()]
        for indices in np.array_split(order, steps):
            with torch.autocast(device.type, torch.bfloat16):
                batch = {name: t.to(device) for name, t in rows(columns, indices).items()}
                loss = torch.stack(list(losses(batch).values())).sum()
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(trained, 2.0)
            optimizer.step()
            rates.step()
        state = {
            "network": network.state_dict(),
            "optimizer": optimizer.state_dict(),
            "rates": rates.state_dict(),
        }
        torch.save(state, checkpoint.with_suffix(".unfinished"))
        checkpoint.with_suffix(".unfinished").replace(checkpoint)
        held_out = on_held_out(network, lambda batch: _as_rows(losses(batch)), columns)
        report = ", ".join(f"{name} {values.mean():.4f}" for name, values in held_out.items())
        _log.info("%s, epoch %d, held-out losses: %s", checkpoint.stem, epoch + 1, report)
    network.cpu().eval()


@torch.no_grad()
def on_held_out(network: nn.Module, step: Step, columns: Columns) -> Batch:
    """A step's outputs for all the held-out examples."""
    network.eval()
    device = next(network.parameters()).device
    indices: Integers = np.flatnonzero(columns["held_out"])
    outputs = defaultdict(list)
    for part in np.array_split(indices, len(indices) // 64 + 1):
        batch = {name: tensor.to(device) for name, tensor in rows(columns, part).items()}
        for name, values in step(batch).items():
            outputs[name].append(values.cpu())
    return {name: torch.cat(values) for name, values in outputs.items()}


def _as_rows(losses: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: loss[None] for name, loss in losses.items()}
