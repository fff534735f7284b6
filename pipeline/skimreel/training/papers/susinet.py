"""SUSiNet (Koutras and Maragos, 2019): a 3D ResNet with attention, for three tasks at once."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.training.papers.base import Conv3d, Heads, normalised_clips

_BLOCKS = {18: (2, 2, 2, 2), 50: (3, 4, 6, 3)}
_ATTENTION_CHANNELS = 16


class _Block(nn.Module):
    """Its parameters are named as in timm's 2D ResNets."""

    def __init__(self, inputs: int, layers: list[tuple[int, int, int]], stride: int) -> None:
        super().__init__()
        self._depth, channels = len(layers), inputs
        for number, (outputs, kernel, step) in enumerate(layers, 1):
            convolution = Conv3d(channels, outputs, kernel, step, kernel // 2, bias=False)
            self.add_module(f"conv{number}", convolution)
            self.add_module(f"bn{number}", nn.BatchNorm3d(outputs))
            channels = outputs
        self.downsample = nn.Sequential()
        if stride > 1 or inputs != channels:
            self.downsample.extend(
                [Conv3d(inputs, channels, 1, stride, bias=False), nn.BatchNorm3d(channels)]
            )

    def forward(self, features: Tensor) -> Tensor:
        changed = features
        for number in range(1, self._depth + 1):
            changed = self.get_submodule(f"conv{number}")(changed.relu() if number > 1 else changed)
            changed = self.get_submodule(f"bn{number}")(changed)
        return functional.relu(changed + self.downsample(features))


class ResNet3d(nn.Module):
    def __init__(self, depth: int, width: float) -> None:
        super().__init__()
        channels = max(round(64 * width), 1)
        self.conv1 = Conv3d(3, channels, 7, (1, 2, 2), 3, bias=False)
        self.bn1 = nn.BatchNorm3d(channels)
        self.stages: list[nn.Sequential] = []
        self.channels: list[int] = []
        for number, count in enumerate(_BLOCKS[depth]):
            size, stage = self.conv1.out_channels << number, nn.Sequential()
            for stride in [2 if number else 1] + [1] * (count - 1):
                plain = [(size, 3, stride), (size, 3, 1)]
                layers = (
                    plain if depth == 18 else [(size, 1, 1), (size, 3, stride), (4 * size, 1, 1)]
                )
                stage.append(_Block(channels, layers, stride))
                channels = layers[-1][0]
            self.add_module(f"layer{number + 1}", stage)
            self.stages.append(stage)
            self.channels.append(channels)

    def stem(self, clips: Tensor) -> Tensor:
        return functional.max_pool3d(self.bn1(self.conv1(normalised_clips(clips))).relu(), 3, 2, 1)

    def inflate(self, flat: dict[str, Tensor]) -> None:
        """Each 2D kernel becomes the middle slice of a 3D one, so a still is seen as before."""
        state = self.state_dict()
        for name, own in state.items():
            if own.ndim == 5:
                own.zero_()[:, :, own.shape[2] // 2] = flat[name]
            else:
                own.copy_(flat[name])


class _Attention(nn.Module):
    """The deeply supervised attention module."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.maps = nn.Sequential(nn.Conv2d(channels, _ATTENTION_CHANNELS, 3, padding=1), nn.ReLU())
        self.attention = nn.Conv2d(_ATTENTION_CHANNELS, 1, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The features with attention on them, what the gaze head takes, and the map's logits."""
        maps = self.maps(features.mean(2))
        logits = self.attention(maps)
        shares = logits.flatten(1).softmax(1).reshape(logits.shape)
        return features * (1 + shares[:, :, None]), maps, logits


class Susinet(nn.Module):
    def __init__(self, depth: int, width: float, classes: int) -> None:
        super().__init__()
        self.backbone = ResNet3d(depth, width)
        self.attentions = nn.ModuleList(map(_Attention, self.backbone.channels))
        self.gaze = nn.Conv2d(len(self.attentions) * _ATTENTION_CHANNELS, 1, 1)
        self.heads = Heads(self.backbone.channels[-1], classes)

    def forward(self, clips: Tensor) -> dict[str, Tensor]:
        features, maps, stage_logits = self.backbone.stem(clips), [], []
        size = features.shape[3:]
        for stage, attention in zip(self.backbone.stages, self.attentions, strict=True):
            features, own_maps, logits = attention(stage(features))
            maps.append(functional.interpolate(own_maps, size, mode="bilinear"))
            stage_logits.append(functional.interpolate(logits, size, mode="bilinear"))
        return self.heads.forward(features.mean((2, 3, 4))) | {
            "gaze": self.gaze(torch.cat(maps, 1))[:, 0],
            "stage_gazes": torch.cat(stage_logits, 1),
        }
