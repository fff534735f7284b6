"""From torch networks to the ONNX graphs of a model file."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

_SMALLEST_HALVED = 20_000  # values; smaller tensors keep their precision


def export_graph(network: nn.Module, **example: Tensor) -> bytes:
    """The graph of a network that returns named tensors, for any batch size."""
    network.eval()
    outputs = list(network(**example))
    buffer = io.BytesIO()
    # The tracing exporter is deprecated, but its graphs are the ones that ONNX Runtime fuses.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(example.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in [*example, *outputs]},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _halve_weights(model.graph)
    return bytes(model.SerializeToString())


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store large weights in 16 bits. They are widened once, when the graph is loaded."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        # The Fourier transform needs its full precision, to hear quiet bands beside loud ones.
        if (
            values.dtype == np.float32
            and values.size >= _SMALLEST_HALVED
            and "log_mel" not in tensor.name
        ):
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
