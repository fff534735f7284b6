"""X-CLIP's two towers."""

from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats, Pixels, unit_rows
from skimreel.graph import Graph
from skimreel.settings import Device
from skimreel.xclip.files import prepared

PICTURE_SIZE = (224, 224)
PROMPT = "a video of {}"

_MOST_TOKENS = 77


class XClip:
    def __init__(self, source: Path | None, device: Device) -> None:
        self._folder, self._device = prepared(source), device

    def embed_pictures(self, pictures: Pixels) -> Floats:
        return unit_rows(self._picture_graph(pictures=pictures)["embedding"])

    def embed_text(self, text: str) -> Floats:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        *words, end = tokenizer.encode(PROMPT.format(text)).ids
        tokens = np.array([[*words[: _MOST_TOKENS - 1], end]], np.int64)
        return unit_rows(self._text_graph(tokens=tokens)["embedding"][0])

    @cached_property
    def _picture_graph(self) -> Graph:
        return Graph(self._folder / "picture.onnx", self._device)

    @cached_property
    def _text_graph(self) -> Graph:
        return Graph(self._folder / "text.onnx")


@lru_cache(maxsize=1)
def load_xclip(source: Path | None, device: Device = "cpu") -> XClip:
    return XClip(source, device)
