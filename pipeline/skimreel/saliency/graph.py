"""Running one ONNX graph."""

from typing import Any

import onnxruntime
from numpy.typing import NDArray

from skimreel.arrays import Floats
from skimreel.machine import usable_cores


class Graph:
    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # Decoding runs beside the networks and needs most of the cores.
        options.intra_op_num_threads = min(max(usable_cores() // 3, 1), 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, Floats]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))
