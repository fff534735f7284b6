"""The one training loop. Under torchrun, each process takes a share of every batch."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, distributed, nn

from skimreel.arrays import Flags, Floats, Integers
from skimreel.errors import SkimreelError
from skimreel.training.examples import Columns
from skimreel.training.recipe import Schedule

Batch = dict[str, Tensor]
Step = Callable[[Batch], dict[str, Tensor]]

_PRETRAINED_RATE = 0.2  # of the learning rate
_HELD_OUT_BATCH = 32

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """One set of examples, and what is learnt from it."""

    held_out: Flags
    examples: Callable[[Integers, np.random.Generator | None], Columns]  # None: no augmentation
    losses: Step
    odds: Floats | None = None  # of drawing each example, to balance classes or sources

    @classmethod
    def of(cls, columns: Columns, losses: Step) -> Self:
        return cls(
            np.asarray(columns["held_out"]),
            lambda indices, _: {name: column[indices] for name, column in columns.items()},
            losses,
        )


def fit(
    network: nn.Module,
    tasks: Sequence[Task],
    schedule: Schedule,
    checkpoint: Path,
    *,
    seed: int,
    pretrained: Iterable[nn.Parameter] = (),
) -> None:
    """Minimise the tasks' named losses. Resumes from the checkpoint of the last epoch."""
    rank, processes, device = _place()
    network.to(device)
    optimizer = _optimizer(network, set(pretrained), schedule)
    steps = len(_batches(tasks, schedule, np.random.default_rng(seed)))
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        [group["lr"] for group in optimizer.param_groups],
        total_steps=max(steps * schedule.epochs, 8),
        pct_start=0.15,
    )
    precision = _precision(device)
    scaler = torch.GradScaler(device.type, enabled=precision == torch.float16)
    parts = {"network": network, "optimizer": optimizer, "rates": rates, "scaler": scaler}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, device, weights_only=True).items():
            parts[name].load_state_dict(state)  # type: ignore[attr-defined]
    total_loss: nn.Module = _TotalLoss(network)
    if processes > 1:
        total_loss = nn.parallel.DistributedDataParallel(total_loss, find_unused_parameters=True)

    for epoch in range(rates.last_epoch // steps, schedule.epochs):
        network.train()
        # Seeded by the epoch, so that a resumed run is the same as an unbroken one.
        torch.manual_seed(seed + 1000 * epoch + 1_000_000 * rank)
        augmenting = np.random.default_rng([seed, epoch, rank, 1])
        batches = _batches(tasks, schedule, np.random.default_rng([seed, epoch]))
        for done, (task, indices) in enumerate(batches, 1):
            share = np.resize(indices, max(len(indices), 2 * processes))[rank::processes]
            batch = _as_tensors(task.examples(share, augmenting), device)
            with torch.autocast(device.type, precision, enabled=precision is not None):
                loss = total_loss(task.losses, batch)
            if not loss.isfinite() and not scaler.is_enabled():
                raise SkimreelError(
                    f"training diverged in epoch {epoch + 1}; try a lower learning_rate"
                )
            optimizer.zero_grad()
            torch.autograd.backward(scaler.scale(loss))
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            scaler.step(optimizer)
            scaler.update()
            rates.step()
            if not rank and not done % 100:
                _log.info("epoch %d of %d: step %d of %d", epoch + 1, schedule.epochs, done, steps)
        if not rank:
            _save({n: part.state_dict() for n, part in parts.items()}, checkpoint)  # type: ignore[attr-defined]
            _log.info("epoch %d of %d: %s", epoch + 1, schedule.epochs, _validated(network, tasks))
    network.cpu().eval()


@torch.no_grad()
def on_held_out(network: nn.Module, step: Step, task: Task) -> Batch:
    """A step's outputs for all of a task's held-out examples."""
    network.eval()
    device = next(network.parameters()).device
    outputs = defaultdict(list)
    for indices in _parts(np.flatnonzero(task.held_out), _HELD_OUT_BATCH):
        for name, values in step(_as_tensors(task.examples(indices, None), device)).items():
            outputs[name].append(values.cpu() if values.ndim else values.cpu()[None])
    return {name: torch.cat(values) for name, values in outputs.items()}


def is_main_process() -> bool:
    return not _place()[0]


class _TotalLoss(nn.Module):
    """Distributed training must see each step as one call of a module."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, losses: Step, batch: Batch) -> Tensor:
        return torch.stack(list(losses(batch).values())).sum()


def _place() -> tuple[int, int, torch.device]:
    """This process's rank, the number of processes, and its device."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        return 0, 1, device
    if not distributed.is_initialized():
        distributed.init_process_group()
    return distributed.get_rank(), distributed.get_world_size(), device


def _precision(device: torch.device) -> torch.dtype | None:
    """Half precision where the hardware has it; emulated, it is slower than full."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    has_it = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    return torch.bfloat16 if has_it else None


def _optimizer(
    network: nn.Module, pretrained: set[nn.Parameter], schedule: Schedule
) -> torch.optim.Optimizer:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": members, "lr": schedule.learning_rate * rate}
        for is_pretrained, rate in ((False, 1), (True, _PRETRAINED_RATE))
        if (members := [each for each in trained if (each in pretrained) == is_pretrained])
    ]
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def _batches(
    tasks: Sequence[Task], schedule: Schedule, rng: np.random.Generator
) -> list[tuple[Task, Integers]]:
    """One epoch. Each batch comes from one task."""
    batches = []
    for task in tasks:
        training = np.flatnonzero(~task.held_out)
        count = schedule.examples_per_epoch or len(training)
        if task.odds is None:
            order = np.resize(rng.permutation(training), count)
        else:
            order = rng.choice(training, count, p=task.odds[training] / task.odds[training].sum())
        batches += [(task, indices) for indices in _parts(order, schedule.batch_size)]
    return [batches[place] for place in rng.permutation(len(batches))]


def _parts(indices: Integers, size: int) -> Iterator[Integers]:
    return filter(len, np.array_split(indices, max(len(indices) // size, 1)))


def _as_tensors(columns: Columns, device: torch.device) -> Batch:
    tensors = {name: torch.from_numpy(np.asarray(c)).to(device) for name, c in columns.items()}
    return {name: t.float() if t.is_floating_point() else t for name, t in tensors.items()}


def _save(state: object, checkpoint: Path) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, checkpoint.with_suffix(".draft"))
    checkpoint.with_suffix(".draft").replace(checkpoint)


def _validated(network: nn.Module, tasks: Sequence[Task]) -> str:
    losses = {n: v for task in tasks for n, v in on_held_out(network, task.losses, task).items()}
    return ", ".join(f"held-out {name} loss {v.mean():.4f}" for name, v in losses.items()) or "done"
