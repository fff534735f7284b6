"""YAMNet, which labels the audio network's examples."""

import warnings
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats

_INPUT_SAMPLES = 15600
_EMBEDDING_TENSOR = "layer28/reduce_mean"
_LOGITS_TENSOR = "layer29/fc/BiasAdd"


def class_names(folder: Path) -> list[str]:
    return (folder / "labels.txt").read_text().splitlines()


class Yamnet:
    def __init__(self, folder: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with warnings.catch_warnings(action="ignore"):  # that keeping tensors is for debugging
            self._interpreter = Interpreter(
                str(folder / "yamnet.tflite"), num_threads=1, experimental_preserve_all_tensors=True
            )
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]
        tensors = self._interpreter.get_tensor_details()
        self._outputs = [
            next(tensor for tensor in tensors if tensor["name"].endswith(name))
            for name in (_EMBEDDING_TENSOR, _LOGITS_TENSOR)
        ]

    def listen(self, second: Floats) -> tuple[Floats, Floats]:
        """The embedding and the class logits of one second of sound."""
        middle = second[(len(second) - _INPUT_SAMPLES) // 2 :][:_INPUT_SAMPLES]
        self._interpreter.set_tensor(self._input["index"], middle.reshape(self._input["shape"]))
        self._interpreter.invoke()
        outputs = []
        for tensor in self._outputs:
            scale, zero = tensor["quantization"]
            quantized = self._interpreter.get_tensor(tensor["index"]).ravel()
            outputs.append((quantized.astype(np.float32) - zero) * scale)
        return outputs[0], outputs[1]
