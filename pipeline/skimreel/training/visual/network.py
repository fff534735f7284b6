"""The multi-task visual network: a 3D ResNet for motion, a MobileNetV3 for appearance."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.training.decoder import FusionDecoder, as_density
from skimreel.training.visual.mobilenet import FEATURE_CHANNELS, MobileNet

EMBEDDING_SIZE = 64
GAZE_SIZE = (56, 32)

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)
_MOTION_CHANNELS = (24, 48, 64)
_JOINT_SIZE = 512
_GAZE_LEVELS = ("stride_32", "stride_16", "stride_8")


def normalised(pictures: Tensor) -> Tensor:
    """RGB bytes by (batch, row, column, colour), as ImageNet networks expect them."""
    mean, deviation = (
        255 * torch.tensor(values, device=pictures.device)[:, None, None]
        for values in (_IMAGENET_MEAN, _IMAGENET_DEVIATION)
    )
    return (pictures.permute(0, 3, 1, 2).float() - mean) / deviation


class _ResidualBlock(nn.Module):
    """Halves the rows and columns, and keeps time."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv3d(inputs, outputs, 3, (1, 2, 2), padding=1, bias=False),
            nn.BatchNorm3d(outputs),
            nn.ReLU(),
            nn.Conv3d(outputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm3d(outputs),
        )
        self.shortcut = nn.Conv3d(inputs, outputs, 1, (1, 2, 2))

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(self.body(features) + self.shortcut(features))


class _MotionPathway(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stem, middle, last = _MOTION_CHANNELS
        # A 2 x 4 x 4 patch of luma and of its change, embedded by one matrix product.
        self.stem = nn.Linear(2 * 4 * 4 * 2, stem, bias=False)
        self.stem_norm = nn.Sequential(nn.BatchNorm3d(stem), nn.ReLU())
        self.blocks = nn.ModuleList([_ResidualBlock(stem, middle), _ResidualBlock(middle, last)])

    def forward(self, clips: Tensor) -> list[Tensor]:
        _, frames, height, width, _ = clips.shape
        # Green carries most of the brightness, and costs nothing to compute.
        luma = clips[..., 1].float().reshape(-1, frames // 2, 2, height // 4, 4, width // 4, 4)
        luma = luma.permute(0, 1, 3, 5, 2, 4, 6).flatten(4) / 128 - 1
        first, second = luma.chunk(2, 4)
        earlier = torch.cat([first[:, :1], second[:, :-1]], 1)
        changes = torch.cat([first - earlier, second - first], 4)
        patches = torch.cat([luma / 4, (8 * changes).abs().tanh()], 4)
        stages = [self.stem_norm(self.stem(patches).permute(0, 4, 1, 2, 3))]
        for block in self.blocks:
            stages.append(block(stages[-1]))
        return stages


class VisualNetwork(nn.Module):
    def __init__(self, concepts: int) -> None:
        super().__init__()
        self.appearance = MobileNet().requires_grad_(False)
        self.motion = _MotionPathway()
        looks = [FEATURE_CHANNELS[name] for name in _GAZE_LEVELS]
        channels = [a + b for a, b in zip(looks, reversed(_MOTION_CHANNELS), strict=True)]
        self.gaze = FusionDecoder(channels, 32, "sum", has_prior=True)
        moved = 2 * _MOTION_CHANNELS[-1]
        joined = FEATURE_CHANNELS["pooled"] + FEATURE_CHANNELS["stride_32"] + moved
        self.join = nn.Sequential(
            nn.BatchNorm1d(joined, eps=0.05),
            nn.Dropout(0.3),
            nn.Linear(joined, _JOINT_SIZE),
            nn.GELU(),
            nn.Dropout(0.2),
        )
        self.concepts = nn.Linear(_JOINT_SIZE, concepts)
        # Solved for directly: on new videos, it does better than a head that is trained.
        self.importance = nn.Linear(FEATURE_CHANNELS["pooled"], 1).requires_grad_(False)
        self.embed = nn.Linear(_JOINT_SIZE, EMBEDDING_SIZE)
        self.action = nn.Sequential(nn.Linear(moved, 64), nn.ReLU(), nn.Linear(64, 1))

    def logits(self, clips: Tensor, appearance: dict[str, Tensor]) -> dict[str, Tensor]:
        motion = self.motion(clips)
        steps = torch.cat([motion[-1].mean((3, 4)), motion[-1].amax((3, 4))], 1).transpose(1, 2)
        seen = [appearance[name] for name in _GAZE_LEVELS]
        joint = self.join(torch.cat([appearance["pooled"], seen[0].mean((2, 3)), steps.mean(1)], 1))
        levels = [
            torch.cat([looks, moved[:, :, 3:5].mean(2)], 1)
            for looks, moved in zip(seen, reversed(motion), strict=True)
        ]
        return {
            "gaze": self.gaze(levels),
            "concepts": self.concepts(joint),
            "action": self.action(steps)[..., 0],
            "embedding": self.embed(joint),
        }

    def forward(self, clips: Tensor, middles: Tensor) -> dict[str, Tensor]:
        appearance = self.appearance(normalised(middles))
        logits = self.logits(clips, appearance)
        return {
            "gaze": as_density(logits["gaze"]),
            "concepts": logits["concepts"].softmax(1)[:, :-1],  # the last class is "none of these"
            "importance": self.importance(appearance["pooled"])[:, 0].clamp(0, 1),
            "action": logits["action"].sigmoid(),
            "embedding": logits["embedding"],
            "features": appearance["pooled"],
        }
