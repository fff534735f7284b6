"""Running ONNX graphs."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError
from skimreel.machine import usable_cores
from skimreel.model import GraphName, Model
from skimreel.settings import Device

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


class Graph:
    def __init__(self, source: bytes | Path, device: Device = "cpu", *, name: object = "") -> None:
        options = onnxruntime.SessionOptions()
        # Decoding runs beside the networks and needs most of the cores.
        options.intra_op_num_threads = min(max(usable_cores() // 3, 1), 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        providers = [_CUDA, _CPU] if device == "cuda" else [_CPU]
        try:
            self._session = onnxruntime.InferenceSession(source, options, providers)
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise SkimreelError(f"{name or source!s}: a network in it is damaged") from error
        # ONNX Runtime falls back to the CPU when the driver or a library is missing.
        self.is_on_gpu = _CUDA in self._session.get_providers()
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, Floats]:
        """Inputs that this graph has no use for are left out."""
        results = self._session.run(None, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, results, strict=True))


@lru_cache(maxsize=5)
def graph_of(model: Model, name: GraphName, device: Device = "cpu") -> Graph:
    """Loaded once for all the videos of a process."""
    return Graph(model.graphs[name], device, name=model.path or "the model")


def working_device(asked: Device) -> Device:
    """cpu or cuda."""
    is_built_in = asked != "cpu" and _CUDA in onnxruntime.get_available_providers()
    if is_built_in and graph_of(Model.load(), "audio", "cuda").is_on_gpu:
        return "cuda"
    if asked == "cuda":
        cause = (
            "no GPU, driver or cuDNN was found"
            if is_built_in
            else "install onnxruntime-gpu in place of onnxruntime"
        )
        raise SkimreelError(f"device: cuda is not available; {cause}")
    return "cpu"
