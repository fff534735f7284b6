"""C3D and its VGG-like audio partner (Koutras, Zlatintsi and Maragos, 2018)."""

import torch
from torch import Tensor, nn

from skimreel.model import SAMPLE_RATE, ClipFormat
from skimreel.training.audio.network import LogMel
from skimreel.training.papers.base import Conv3d, Heads, normalised_clips

_STAGES = ((64,), (128,), (256, 256), (512, 512), (512, 512))
_CONNECTED = 4096


class _Vgg(nn.Module):
    """Eight convolutions of size 3, five poolings, and two fully connected layers."""

    def __init__(self, blank: Tensor, width: float, classes: int) -> None:
        super().__init__()
        has_time = blank.ndim == 5
        channels, self.stages = blank.shape[1], nn.Sequential()
        for number, stage in enumerate(_STAGES):
            for outputs in (max(round(count * width), 1) for count in stage):
                self.stages.append(
                    (Conv3d if has_time else nn.Conv2d)(channels, outputs, 3, padding=1)
                )
                self.stages.append(nn.ReLU(inplace=True))
                channels = outputs
            pool = nn.MaxPool3d(2 if number else (1, 2, 2), ceil_mode=True)
            self.stages.append(pool if has_time else nn.MaxPool2d(2, ceil_mode=True))
        size = max(round(_CONNECTED * width), 1)
        self.connected = nn.Sequential(nn.Flatten())
        for inputs in (self.stages(blank).numel(), size):
            self.connected.extend(
                [nn.Linear(inputs, size), nn.ReLU(), nn.Dropout(0.5 * width**0.5)]
            )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Conv3d | nn.Linear) and layer.bias is not None:
                nn.init.kaiming_normal_(layer.weight)  # it has no normalisation to save it
                nn.init.zeros_(layer.bias)
        self.heads = Heads(size, classes)

    def _outputs(self, inputs: Tensor) -> dict[str, Tensor]:
        return self.heads.forward(self.connected(self.stages(inputs)))


class C3d(_Vgg):
    def __init__(self, clip: ClipFormat, width: float, classes: int) -> None:
        super().__init__(torch.zeros(1, 3, clip.frames, *clip.size[::-1]), width, classes)

    def forward(self, clips: Tensor) -> dict[str, Tensor]:
        return self._outputs(normalised_clips(clips))


class AudioCnn(_Vgg):
    """Reads the log-mel picture of one second, with C3D's plan of layers in two dimensions."""

    def __init__(self, width: float, classes: int) -> None:
        log_mel = LogMel()
        super().__init__(log_mel(torch.zeros(1, SAMPLE_RATE))[:, None], width, classes)
        self.log_mel = log_mel

    def forward(self, waveforms: Tensor) -> dict[str, Tensor]:
        with torch.autocast(waveforms.device.type, enabled=False):
            decibels = self.log_mel(waveforms).clamp(min=-60)
        return self._outputs((decibels[:, None] + 15) / 20)
