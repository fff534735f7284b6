"""X-CLIP, which labels the visual network's examples."""

import torch
from torch import Tensor
from torch.nn import functional

from skimreel.training.visual.network import normalised
from skimreel.xclip.encoders import PROMPT


class XClip:
    def __init__(self, hub_name: str) -> None:
        from transformers import AutoTokenizer, XCLIPModel

        self._tokenizer = AutoTokenizer.from_pretrained(hub_name)
        self._model = XCLIPModel.from_pretrained(hub_name).eval()
        # Equal frames pass each other equal messages, so one can stand for a whole still clip.
        for layer in self._model.vision_model.encoder.layers:
            layer.num_frames = 1
        self._model.vision_model.bfloat16()

    @torch.no_grad()
    def embed_pictures(self, pictures: Tensor) -> Tensor:
        seen = self._model.vision_model(pixel_values=normalised(pictures).bfloat16())
        # On stills, the frame embedding names concepts better than X-CLIP's video embedding.
        return functional.normalize(self._model.visual_projection(seen.pooler_output.float()))

    @torch.no_grad()
    def embed_texts(self, texts: list[str]) -> Tensor:
        prompts = [PROMPT.format(text) for text in texts]
        tokens = self._tokenizer(prompts, padding=True, return_tensors="pt")
        read = self._model.text_model(**tokens)
        return functional.normalize(self._model.text_projection(read.pooler_output))
