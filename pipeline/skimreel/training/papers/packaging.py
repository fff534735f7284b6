"""Putting a trained network into a model, in place of the parts that it has learnt to replace."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from skimreel.model import SAMPLE_RATE, GazeFormat, LabelClass, Model
from skimreel.training.decoder import as_density
from skimreel.training.export import export_graph, with_output_of
from skimreel.training.recipe import NetworkRecipe, TaskName


class _Renamed(nn.Module):
    """Gives scores instead of logits, under the names that analysis knows."""

    def __init__(self, network: nn.Module, names: dict[str, str]) -> None:
        super().__init__()
        self.network, self._names = network, names

    def forward(self, inputs: Tensor) -> dict[str, Tensor]:
        scores = {}
        for name, values in self.network(inputs).items():
            if name in self._names:
                shares = values if name == "embedding" else as_density(values)
                scores[self._names[name]] = shares[:, 1] if name == "saliency" else shares
        return scores


def packaged(
    network: nn.Module, recipe: NetworkRecipe, tasks: Collection[TaskName], labels: list[LabelClass]
) -> Model:
    """A head that no task trained is left out."""
    base, clip = Model.load(recipe.base), recipe.clip
    graphs, changes = dict(base.graphs), dict[str, object](tuning=None)
    part = "audio" if recipe.kind == "audio-cnn" else "visual"

    def exported(names: dict[str, str], **example: Tensor) -> bytes:
        trained = {k: v for k, v in names.items() if k in (*tasks, "embedding")}
        return export_graph(_Renamed(network, trained), example)

    if part == "audio":
        names, silence = {"saliency": "saliency", "concepts": "sounds"}, torch.zeros(2, SAMPLE_RATE)
        own = exported(names, waveforms=silence)
        graphs["audio"] = with_output_of(graphs["audio"], own, [names[task] for task in tasks])
        changes |= {"sounds": labels} if "concepts" in tasks else {}
    else:
        blank = torch.zeros(2, clip.frames, *clip.size[::-1], 3, dtype=torch.uint8)
        if "gaze" in tasks:
            graphs["gaze"] = exported({"gaze": "gaze"}, frames=blank)
            changes["gaze"] = GazeFormat(**clip.model_dump(), keeps_shape=False)
        if set(tasks) != {"gaze"}:
            names = {"saliency": "importance", "concepts": "concepts", "gaze": "gaze"}
            graphs["visual"] = exported(names | {"embedding": "embedding"}, clips=blank)
            changes |= {"clip": clip, "concepts": labels}
    if "saliency" in tasks:
        changes["alone"] = tuple(sorted({*base.manifest.alone, part}))
    elif part == "visual" and "concepts" in tasks:
        changes["alone"] = tuple(each for each in base.manifest.alone if each != part)
    return Model(base.manifest.model_copy(update=changes), graphs)
