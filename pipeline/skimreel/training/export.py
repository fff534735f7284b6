"""From torch networks to the ONNX graphs of a model file."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

_SMALLEST_COMPACTED = 8000  # values; smaller tensors keep their precision


def export_graph(
    network: nn.Module,
    example: dict[str, Tensor],
    *,
    is_compact: bool = False,
    any_size: bool = False,
) -> bytes:
    """The graph of a network that returns named tensors, for any batch size."""
    network.eval()
    outputs = list(network(*example.values()))
    axes = {name: {0: "batch"} for name in [*example, *outputs]}
    if any_size:
        axes["frames"] |= {2: "height", 3: "width"}
        axes["gaze"] |= {1: "rows", 2: "columns"}
    buffer = io.BytesIO()
    # The tracing exporter is deprecated, but its graphs are the ones that ONNX Runtime fuses.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(example.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    if is_compact:
        _compact_weights(model.graph)
    return bytes(model.SerializeToString())


def with_output_of(graph: bytes, other: bytes, outputs: list[str]) -> bytes:
    """A graph, with some outputs taken from another graph that has the same inputs."""
    model = onnx.load_from_string(graph)
    prefix = f"{len(model.graph.node)}/"
    added = onnx.compose.add_prefix_graph(onnx.load_from_string(other).graph, prefix)
    for node in model.graph.node:
        node.output[:] = [
            f"{prefix}old/{name}" if name in outputs else name for name in node.output
        ]
    for output in model.graph.output:
        if output.name in outputs:
            output.type.tensor_type.ClearField("shape")
    model.graph.node.extend(
        [
            *(helper.make_node("Identity", [i.name], [prefix + i.name]) for i in model.graph.input),
            *added.node,
            *(helper.make_node("Identity", [prefix + name], [name]) for name in outputs),
        ]
    )
    model.graph.initializer.extend(added.initializer)
    return bytes(model.SerializeToString())


def _compact_weights(graph: onnx.GraphProto) -> None:
    """Store large weights in 8 bits, with a scale for each row. Loading widens them again."""
    for tensor in list(graph.initializer):
        values, name = numpy_helper.to_array(tensor), tensor.name
        # The Fourier transform needs its full precision, to hear quiet bands beside loud ones.
        if values.dtype != np.float32 or values.size < _SMALLEST_COMPACTED or "log_mel" in name:
            continue
        scales = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True) / 127 + 1e-12
        tensor.CopyFrom(
            numpy_helper.from_array(np.round(values / scales).astype(np.int8), f"{name}.bytes")
        )
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        widen = helper.make_node("Cast", [tensor.name], [f"{name}.wide"], to=onnx.TensorProto.FLOAT)
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.wide", f"{name}.scales"], [name]))
        graph.node.insert(0, widen)
