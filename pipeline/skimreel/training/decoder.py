"""The hierarchical fusion decoder, which turns a pyramid of features into one map."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.training.recipe import Join


class Fsrm(nn.Module):
    """Feature selection and reweighting: mixes a picture's channels down to half their number.

    The mixing matrix follows from each channel's agreement with the centre prior, and its rarity.
    """

    prior: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("prior", torch.ones(1, 1, 32, 32))
        self.to_matrix = nn.Sequential(
            nn.Linear(2 * channels, 16), nn.ReLU(), nn.Linear(16, channels // 2 * channels)
        )
        # At first it adds the two halves, as a decoder without it would.
        self.base = nn.Parameter(torch.eye(channels // 2).repeat(1, 2))

    def forward(self, features: Tensor) -> Tensor:
        activity = features.relu().flatten(2) + 1e-3
        prior = functional.interpolate(self.prior, features.shape[2:], mode="bilinear").flatten(2)
        centrality = functional.cosine_similarity(activity, prior, dim=2)
        rarity = 1 - activity.mean(2) / activity.amax(2)
        change = self.to_matrix(torch.cat([centrality, rarity], 1)).reshape(-1, *self.base.shape)
        mixed: Tensor = (self.base + 0.1 * change) @ features.flatten(2)
        return mixed.reshape(-1, len(self.base), *features.shape[2:])


class _Sum(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        first, second = features.chunk(2, 1)
        return first + second


class FusionDecoder(nn.Module):
    """Joins the levels from coarse to fine. The map has twice the size of the finest."""

    def __init__(self, channels: list[int], width: int, join: Join, *, has_prior: bool) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Dropout2d(0.15), nn.Conv2d(count, width, 1), nn.BatchNorm2d(width))
            for count in channels
        )
        self.joins = nn.ModuleList(
            {"sum": _Sum(), "concatenation": nn.Identity(), "fsrm": Fsrm(2 * width)}[join]
            for _ in channels[1:]
        )
        inputs = [width] + [2 * width if join == "concatenation" else width] * len(self.joins)
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.ReLU(), nn.Conv2d(count, outputs, 3, padding=1))
            for count, outputs in zip(inputs, [*[width] * len(self.joins), 4], strict=True)
        )
        self.prior = nn.Parameter(torch.zeros(1, 1, 4, 7)) if has_prior else None

    def fit_centre_prior(self, fixated: Tensor) -> None:
        """FSRM's prior is a Gaussian, fitted to the density of the training fixations."""
        curves = []
        for margin in (fixated.sum(1), fixated.sum(0)):
            places, shares = torch.linspace(0, 1, len(margin)), margin / margin.sum()
            mean = places @ shares
            variance = (places - mean).square() @ shares
            curves.append((-(torch.linspace(0, 1, 32) - mean).square() / (2 * variance)).exp())
        for module in self.joins:
            if isinstance(module, Fsrm):
                module.prior[0, 0] = torch.outer(*curves)

    def forward(self, levels: list[Tensor]) -> Tensor:
        levels = [lateral(level) for lateral, level in zip(self.laterals, levels, strict=True)]
        joined = self.mixers[0](levels[0])
        for join, mixer, level in zip(self.joins, self.mixers[1:], levels[1:], strict=True):
            coarser = functional.interpolate(joined, level.shape[2:], mode="bilinear")
            joined = mixer(join(torch.cat([level, coarser], 1)))
        logits = functional.pixel_shuffle(joined, 2)
        if self.prior is not None:
            logits = logits + 4 * functional.interpolate(
                self.prior, logits.shape[2:], mode="bilinear"
            )
        return logits[:, 0]


def as_density(logits: Tensor) -> Tensor:
    return logits.flatten(1).softmax(1).reshape(logits.shape)


def gaze_loss(logits: Tensor, densities: Tensor) -> Tensor:
    """Kullback-Leibler divergence plus one minus correlation, where there are fixations."""
    logits, densities = logits.float().flatten(1), densities.flatten(1)
    has_gaze = densities.sum(1) > 0
    logits, target = logits[has_gaze], functional.normalize(densities[has_gaze], p=1)
    divergence = functional.kl_div(logits.log_softmax(1), target, reduction="none").sum(1)
    uniform = 1 / logits.shape[1]
    correlation = functional.cosine_similarity(logits.softmax(1) - uniform, target - uniform)
    return (divergence + 1 - correlation).sum() / has_gaze.sum().clamp(min=1)
