"""MobileNetV3-Large (Howard et al., 2019), with the parameter names of timm's checkpoints.

It is written out here because importing timm needs a matching build of torchvision.
"""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

DETAIL_CHANNELS = 24
FEATURE_CHANNELS = {"stride_8": 40, "stride_16": 112, "stride_32": 960, "pooled": 1280}

# Each block: kernel, hidden channels, output channels, squeezed channels, stride, hard swish.
_STAGES = [
    [(3, 64, 24, 0, 2, False), (3, 72, 24, 0, 1, False)],
    [(5, 72, 40, 24, 2, False), (5, 120, 40, 32, 1, False), (5, 120, 40, 32, 1, False)],
    [(3, 240, 80, 0, 2, True), (3, 200, 80, 0, 1, True), *[(3, 184, 80, 0, 1, True)] * 2],
    [(3, 480, 112, 120, 1, True), (3, 672, 112, 168, 1, True)],
    [(5, 672, 160, 168, 2, True), *[(5, 960, 160, 240, 1, True)] * 2],
]


class _Chain(nn.Sequential):
    def __init__(self, **layers: nn.Module) -> None:
        super().__init__()
        for name, layer in layers.items():
            self.add_module(name, layer)

    def _through(self, features: Tensor) -> Tensor:
        for layer in self:
            features = layer(features)
        return features


class _Residual(_Chain):
    def forward(self, input: Tensor) -> Tensor:
        return input + self._through(input)


class _SqueezeExcite(_Chain):
    def forward(self, input: Tensor) -> Tensor:
        return input * self._through(input.mean((2, 3), keepdim=True))


def _convolution(
    inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


def _block(
    inputs: int, kernel: int, hidden: int, outputs: int, squeezed: int, stride: int, is_hard: bool
) -> nn.Module:
    activation = nn.Hardswish if is_hard else nn.ReLU
    gate: nn.Module = nn.Identity()
    if squeezed:
        gate = _SqueezeExcite(
            conv_reduce=nn.Conv2d(hidden, squeezed, 1),
            act=nn.ReLU(),
            conv_expand=nn.Conv2d(squeezed, hidden, 1),
            gate=nn.Hardsigmoid(),
        )
    return (_Residual if stride == 1 and inputs == outputs else _Chain)(
        conv_pw=_convolution(inputs, hidden),
        bn1=nn.BatchNorm2d(hidden),
        act1=activation(),
        conv_dw=_convolution(hidden, hidden, kernel, stride, groups=hidden),
        bn2=nn.BatchNorm2d(hidden),
        act2=activation(),
        se=gate,
        conv_pwl=_convolution(hidden, outputs),
        bn3=nn.BatchNorm2d(outputs),
    )


class MobileNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv_stem = _convolution(3, 16, 3, 2)
        self.bn1 = nn.BatchNorm2d(16)
        first = _Residual(
            conv_dw=_convolution(16, 16, 3, groups=16),
            bn1=nn.BatchNorm2d(16),
            act1=nn.ReLU(),
            conv_pw=_convolution(16, 16),
            bn2=nn.BatchNorm2d(16),
        )
        self.blocks = nn.ModuleList([nn.Sequential(first)])
        channels = 16
        for stage in _STAGES:
            blocks = []
            for block in stage:
                blocks.append(_block(channels, *block))
                channels = block[2]
            self.blocks.append(nn.Sequential(*blocks))
        last = _Chain(conv=_convolution(160, 960), bn1=nn.BatchNorm2d(960), act=nn.Hardswish())
        self.blocks.append(nn.Sequential(last))
        self.conv_head = nn.Conv2d(960, 1280, 1)

    def load_pretrained(self, hub_name: str) -> None:
        weights = load_file(hf_hub_download(hub_name, "model.safetensors"))
        self.load_state_dict({k: v for k, v in weights.items() if not k.startswith("classifier")})

    def pyramid(self, pictures: Tensor) -> list[Tensor]:
        """Features of normalised pictures at strides 32, 16, 8 and 4."""
        stages = [nn.functional.hardswish(self.bn1(self.conv_stem(pictures)))]
        for stage in self.blocks:
            stages.append(stage(stages[-1]))
        return [stages[7], stages[5], stages[3], stages[2]]

    def forward(self, pictures: Tensor) -> dict[str, Tensor]:
        coarse, middle, fine, _ = self.pyramid(pictures)
        pooled = nn.functional.hardswish(self.conv_head(coarse.mean((2, 3), keepdim=True)))
        return dict(zip(FEATURE_CHANNELS, (fine, middle, coarse, pooled.flatten(1)), strict=True))
