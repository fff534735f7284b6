"""A VGG-like 2D CNN on the log-mel picture of one second of sound."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.model import SAMPLE_RATE

WINDOW_SAMPLES = 400
HOP_SAMPLES = 160
MEL_BANDS = 64
MEL_RANGE_HZ = (60, 7800)
STEPS_PER_PATCH = 25
EMBEDDING_SIZE = 512

_DYNAMIC_RANGE_DB = 70


class LogMel(nn.Module):
    """Waveforms to decibels by (time, band). The transform is a matrix, so it runs anywhere."""

    transform: Tensor
    filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        bins = torch.arange(WINDOW_SAMPLES // 2 + 1, dtype=torch.float64)
        angles = 2 * math.pi * torch.outer(bins, torch.arange(WINDOW_SAMPLES)) / WINDOW_SAMPLES
        transform = torch.cat([angles.cos(), angles.sin()]) * torch.hann_window(WINDOW_SAMPLES)
        self.register_buffer("transform", transform[:, None].float(), persistent=False)

        low, high = (math.log10(1 + hz / 700) for hz in MEL_RANGE_HZ)
        edges = 700 * (torch.logspace(low, high, MEL_BANDS + 2, dtype=torch.float64) - 1)
        hz = bins[:, None] * SAMPLE_RATE / WINDOW_SAMPLES
        rising, falling = (hz - edges[:-2]) / edges.diff()[:-1], (edges[2:] - hz) / edges.diff()[1:]
        filters = torch.minimum(rising, falling).clamp(min=0)
        self.register_buffer("filters", filters.float(), persistent=False)

    def forward(self, waveforms: Tensor) -> Tensor:
        margin = (WINDOW_SAMPLES - HOP_SAMPLES) // 2
        padded = functional.pad(waveforms[:, None], (margin, margin), mode="reflect")
        real, imaginary = functional.conv1d(padded, self.transform, stride=HOP_SAMPLES).chunk(2, 1)
        power = (real * real + imaginary * imaginary).transpose(1, 2) @ self.filters
        return 10 / math.log(10) * power.clamp(min=1e-10).log()


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class AudioNetwork(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.log_mel = LogMel()
        self.early = nn.Sequential(
            _convolution(1, 16, stride=2),
            _convolution(16, 32),
            nn.MaxPool2d(2),
            _convolution(32, 64),
        )
        self.late = nn.Sequential(
            nn.MaxPool2d(2),
            _convolution(64, 128),
            _convolution(128, 128),
            nn.MaxPool2d(2),
            _convolution(128, 192),
        )
        self.embed = nn.Sequential(
            nn.Linear(2 * 192 * MEL_BANDS // 16, EMBEDDING_SIZE, bias=False),
            nn.BatchNorm1d(EMBEDDING_SIZE),
            nn.ReLU(),
        )
        self.classify = nn.Linear(EMBEDDING_SIZE, classes)
        self.rate = nn.Linear(EMBEDDING_SIZE, 1)
        self.speech_detail = nn.Linear(64 * MEL_BANDS // 4, 32)
        self.speech_context = nn.Linear(EMBEDDING_SIZE, 32)
        self.speech = nn.Sequential(nn.ReLU(), nn.Conv1d(32, 1, 5, padding=2))

    def logits(self, log_mel: Tensor) -> dict[str, Tensor]:
        # Measured from each patch's peak, so that the recording level does not change the answer.
        relative = log_mel - log_mel.amax((1, 2), keepdim=True)
        early = self.early((relative / _DYNAMIC_RANGE_DB).clamp(min=-1)[:, None] * 4 + 2)
        late = self.late(early)
        embedding = self.embed(torch.cat([late.mean(2), late.amax(2)], 1).flatten(1))
        steps = self.speech_detail(early.permute(0, 2, 3, 1).flatten(2))
        steps = steps + self.speech_context(embedding)[:, None]
        return {
            "sounds": self.classify(embedding),
            "saliency": self.rate(embedding)[:, 0],
            "speech": self.speech(steps.transpose(1, 2))[:, 0],
            "embedding": embedding,
        }

    def forward(self, waveforms: Tensor) -> dict[str, Tensor]:
        log_mel = self.log_mel(waveforms)
        logits = self.logits(log_mel)
        scores = {name: logits[name].sigmoid() for name in ("sounds", "saliency", "speech")}
        return scores | {"embedding": logits["embedding"], "log_mel": log_mel}
