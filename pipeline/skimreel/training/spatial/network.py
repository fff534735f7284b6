"""The gaze network, and the deep and shallow networks that find objects."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.training.decoder import FusionDecoder, as_density
from skimreel.training.recipe import Join
from skimreel.training.visual.mobilenet import DETAIL_CHANNELS, FEATURE_CHANNELS, MobileNet
from skimreel.training.visual.network import normalised

_COARSE, _MIDDLE, _FINE = (FEATURE_CHANNELS[f"stride_{stride}"] for stride in (32, 16, 8))
_FROZEN_STAGES = 3
_CONTEXT_CHANNELS = 64
_DILATIONS = (1, 2, 4)


class _Backbone(MobileNet):
    """Only the late stages learn: the early ones cost the most, and have the least to gain."""

    def __init__(self) -> None:
        super().__init__()
        self.requires_grad_(False)
        self.blocks[_FROZEN_STAGES:].requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        return super().train(False)  # a few pictures at a time would spoil the batch statistics


class GazeNetwork(nn.Module):
    """Reads a frame, and the one shortly before it for what moves."""

    def __init__(self, join: Join) -> None:
        super().__init__()
        self.backbone = _Backbone()
        self.decoder = FusionDecoder(
            [_COARSE + 2, _MIDDLE + 2, _FINE + 2], 48, join, has_prior=True
        )

    def logits(self, frames: Tensor) -> Tensor:
        green = frames[..., 1].float()
        change = ((green[:, 1:] - green[:, :1]).abs() / 24 - 0.15).clamp(0, 1)
        change = functional.avg_pool2d(change, 8)
        # A moving camera changes every part of the picture, and draws the eye to none.
        motion = 8 * torch.cat([change, change / (4 * change.mean((2, 3), True) + 0.1)], 1)
        levels = [
            torch.cat([level, functional.avg_pool2d(motion, step)], 1)
            for level, step in zip(
                self.backbone.pyramid(normalised(frames[:, 1])), (4, 2, 1), strict=False
            )
        ]
        return self.decoder.forward(levels)

    def forward(self, frames: Tensor) -> dict[str, Tensor]:
        return {"gaze": as_density(self.logits(frames))}


class DeepNetwork(nn.Module):
    """Fully convolutional, with dilated layers for context. It has no prior for any place."""

    def __init__(self) -> None:
        super().__init__()
        width = _CONTEXT_CHANNELS
        self.backbone = _Backbone()
        self.narrow = nn.Sequential(nn.Dropout2d(0.1), nn.Conv2d(_COARSE, width, 1), nn.ReLU())
        self.context = nn.ModuleList(
            nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation)
            for dilation in _DILATIONS
        )
        self.whole = nn.Conv2d(width, width, 1)
        channels = [width * (len(_DILATIONS) + 1), _MIDDLE, _FINE, DETAIL_CHANNELS]
        self.decoder = FusionDecoder(channels, 32, "concatenation", has_prior=False)

    def logits(self, pictures: Tensor) -> Tensor:
        coarse, *finer = self.backbone.pyramid(normalised(pictures))
        narrow = self.narrow(coarse)
        whole = self.whole(narrow.mean((2, 3), keepdim=True))
        context = [narrow, *((layer(narrow) + whole).relu() for layer in self.context)]
        return self.decoder.forward([torch.cat(context, 1), *finer])

    def forward(self, pictures: Tensor) -> dict[str, Tensor]:
        return {"map": self.logits(pictures).sigmoid()}


class ShallowNetwork(nn.Module):
    """Corrects the deep map with the RBD map."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(3, 16, 3, padding=1, padding_mode="replicate"),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, padding=2, dilation=2, padding_mode="replicate"),
            nn.ReLU(),
            nn.Conv2d(16, 1, 1),
        )

    def logits(self, deep: Tensor, rbd: Tensor) -> Tensor:
        correction: Tensor = self.layers(torch.stack([deep, rbd, deep * rbd], 1))[:, 0]
        sure = deep.clamp(1e-4, 1 - 1e-4)
        return correction + (sure / (1 - sure)).log()

    def forward(self, deep: Tensor, rbd: Tensor) -> dict[str, Tensor]:
        return {"map": self.logits(deep, rbd).sigmoid()}
