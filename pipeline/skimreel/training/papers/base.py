"""What the papers' networks have in common."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.training.visual.network import EMBEDDING_SIZE, normalised


class Conv3d(nn.Conv3d):
    """On a CPU in bfloat16, torch 2.13 gives wrong gradients for fewer frames than the kernel."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.shape[2] >= self.kernel_size[0]:
            return super().forward(input)
        frames, *space = map(int, self.padding)
        padded = functional.pad(input, (0, 0, 0, 0, frames, frames))
        return functional.conv3d(padded, self.weight, self.bias, self.stride, (0, *space))


def normalised_clips(clips: Tensor) -> Tensor:
    """From RGB bytes by (batch, frame, row, column, colour) to (batch, colour, frame, ...)."""
    _, frames, height, width, _ = clips.shape
    pictures = normalised(clips.reshape(-1, height, width, 3))
    return pictures.reshape(-1, frames, 3, height, width).transpose(1, 2)


class Heads(nn.Module):
    """Salient or not, and one of some classes. The embedding serves scenes and selection."""

    projection: Tensor

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.saliency = nn.Linear(features, 2)
        self.concepts = nn.Linear(features, classes) if classes else None
        self.centre = nn.BatchNorm1d(features, affine=False)
        self.register_buffer("projection", torch.randn(features, EMBEDDING_SIZE))

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        outputs = {
            "saliency": self.saliency(features),
            "embedding": self.centre(features.detach()) @ self.projection,
        }
        return outputs | ({"concepts": self.concepts(features)} if self.concepts else {})
