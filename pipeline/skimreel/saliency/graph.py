"""Running one ONNX graph."""

from collections.abc import Callable
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError
from skimreel.machine import usable_cores
from skimreel.model import Model
from skimreel.settings import Device

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


class Graph:
    def __init__(self, content: bytes, *, on_gpu: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        # Decoding runs beside the networks and needs most of the cores.
        options.intra_op_num_threads = min(max(usable_cores() // 3, 1), 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            content, options, [_CUDA, _CPU] if on_gpu else [_CPU]
        )
        # ONNX Runtime falls back to the CPU when the driver or a library is missing.
        self.is_on_gpu = _CUDA in self._session.get_providers()
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, Floats]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


def uses_gpu(device: Device, model: Callable[[], Model]) -> bool:
    if device == "cpu":
        return False
    is_built_in = _CUDA in onnxruntime.get_available_providers()
    works = is_built_in and Graph(model().audio_graph, on_gpu=True).is_on_gpu
    if device == "cuda" and not works:
        cause = (
            "no GPU, driver or cuDNN was found"
            if is_built_in
            else "install onnxruntime-gpu in place of onnxruntime"
        )
        raise SkimreelError(f"device: cuda is not available; {cause}")
    return works
