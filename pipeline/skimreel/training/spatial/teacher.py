"""DINOv2, which labels pictures with masks and with gaze. Its features are read out linearly."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.training.visual.network import normalised

GRID = 24
PICTURE_SIDE = 14 * GRID

_WIDTH, _HEADS = 384, 6
_FEATURES = 2 * _WIDTH + _HEADS + 1
_EARLIER_LAYER = 9
_NEIGHBOURS = [
    (down * step, across * step)
    for step in (1, 2, 4, 8)
    for down in (-1, 0, 1)
    for across in (-1, 0, 1)
    if down or across
]


class Dino:
    def __init__(self, hub_name: str) -> None:
        from transformers import AutoModel

        self._model = AutoModel.from_pretrained(hub_name, attn_implementation="eager")
        self._model.eval().bfloat16()

    @torch.no_grad()
    def features(self, picture: Tensor) -> Tensor:
        """For each patch: two layers' tokens, and the class token's attention and likeness."""
        seen = self._model(
            normalised(picture[None]).bfloat16(), output_hidden_states=True, output_attentions=True
        )
        whole, last = seen.last_hidden_state[0, 0].float(), seen.last_hidden_state[0, 1:].float()
        earlier = self._model.layernorm(seen.hidden_states[_EARLIER_LAYER])[0, 1:].float()
        attention = functional.normalize(seen.attentions[-1][0, :, 0, 1:].float(), p=1).T
        likeness = functional.cosine_similarity(last, whole, dim=1)[:, None]
        return torch.cat(
            [last / 2, earlier / 2, (attention * GRID**2 + 0.02).log(), 4 * likeness], 1
        )


class GazeReadout(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(
            nn.Dropout(0.2),
            nn.Conv2d(_FEATURES, 64, 1),
            nn.GELU(),
            nn.Conv2d(64, 64, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(64, 4, 1),
            nn.PixelShuffle(2),
        )

    def logits(self, features: Tensor) -> Tensor:
        grids = features.reshape(-1, GRID, GRID, _FEATURES).permute(0, 3, 1, 2)
        logits: Tensor = self(grids)[:, 0]
        return logits


def seed_mask(features: Tensor) -> Tensor:
    """Attention against the border, each spread to the patches that resemble it."""
    attention = features[:, -_HEADS - 1 : -1].exp().mean(1).clamp(max=0.01 * GRID**2)
    border = torch.ones(GRID, GRID)
    border[1:, 1:-1] = 0
    border[-1] = 0.5  # people and things often stand on the lower edge
    sources = torch.stack([each / each.mean() for each in (attention, border.flatten())], 1)
    tokens = functional.normalize(features[:, :_WIDTH])
    steps = (tokens @ tokens.T / 0.12).fill_diagonal_(-torch.inf).softmax(1)
    spread = sources
    for _ in range(10):
        spread = 0.15 * sources + 0.85 * steps @ spread
    share = spread[:, 0] / (spread.sum(1) + 0.5)
    return (share > 0.6 * share.max()).float()


class LinearReadout:
    """Ridge regression from patches' features to their masks."""

    def __init__(self, examples: Iterable[tuple[Tensor, Tensor]], penalty: float) -> None:
        gram, moments = torch.zeros(1), torch.zeros(1)
        for features, mask in examples:
            rows = functional.pad(features, (0, 1), value=1)
            gram, moments = gram + rows.T @ rows, moments + rows.T @ mask
        self._weights = torch.linalg.solve(gram + penalty * torch.eye(len(gram)), moments)

    def __call__(self, features: Tensor) -> Tensor:
        scores: Tensor = features @ self._weights[:-1] + self._weights[-1]
        return scores.clamp(0, 1)


def refined_mask(picture: Tensor, features: Tensor, rough: Tensor) -> Tensor:
    """Made consistent among like patches, then drawn to the picture's edges, at half its size."""
    tokens = functional.normalize(features[:, :_WIDTH])
    patches = LinearReadout([(tokens, rough)], 3)(tokens).reshape(1, 1, GRID, GRID)
    colours = functional.avg_pool2d(picture.permute(2, 0, 1)[None].float(), 2)
    mask = functional.interpolate(patches, colours.shape[2:], mode="bilinear")
    around = _shifted(colours)
    contrast = (around - colours).abs().mean(2, keepdim=True)
    variety = (around - around.mean(0)).square().mean((0, 2), keepdim=True).sqrt()
    weights = (-contrast / (1e-3 + 0.15 * variety)).softmax(0)
    for _ in range(8):
        mask = (_shifted(mask) * weights).sum(0)
    # Patches that only touch an object resemble it, so the outline lies well above one half.
    return ((mask[0, 0] / mask.max().clamp(min=0.5) - 0.76) * 20).sigmoid()


def _shifted(maps: Tensor) -> Tensor:
    height, width = maps.shape[2:]
    padded = functional.pad(maps, (8,) * 4, mode="replicate")
    return torch.stack(
        [padded[..., 8 + y :, 8 + x :][..., :height, :width] for y, x in _NEIGHBOURS]
    )
