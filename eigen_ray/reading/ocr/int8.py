"""The recogniser with its large products in 8-bit integers, made as it is loaded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

_LEAST_WEIGHTS = 96 * 192
_LEVELS = 63  # With all eight bits, sums overflow on processors that lack VNNI.


def quantised(path: Path) -> bytes:
    """onnxruntime's own tool would make integer convolutions, which are slower than the floats.

    Here each 1×1 convolution becomes a product of matrices instead.
    """
    model = onnx.load(path)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = [new for node in model.graph.node for new in _replacements(node, weights)]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in weights.items() if name in used]
    graph = helper.make_graph(nodes, "int8", model.graph.input, model.graph.output, kept)
    model.graph.CopyFrom(graph)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model.SerializeToString()


def _replacements(
    node: onnx.NodeProto, weights: dict[str, onnx.TensorProto]
) -> Iterator[onnx.NodeProto]:
    """Adds to `weights` what the new nodes need."""
    source = weights.get(node.input[1]) if node.op_type in ("Conv", "MatMul") else None
    if source is None or np.prod(source.dims) < _LEAST_WEIGHTS or np.prod(source.dims[2:]) > 1:
        yield node
        return
    is_convolution, name = node.op_type == "Conv", node.output[0]
    matrix = numpy_helper.to_array(source)
    matrix = matrix[:, :, 0, 0].T if is_convolution else matrix
    scales = (abs(matrix).max(axis=0) / _LEVELS).clip(1e-12)
    stored = {f"{name}.levels": (matrix / scales).round().astype(np.int8), f"{name}.scales": scales}
    weights |= {key: numpy_helper.from_array(array, key) for key, array in stored.items()}

    start, end = (f"{name}.in", f"{name}.out") if is_convolution else (node.input[0], name)
    operands = [start, *stored, "", *node.input[2:]]
    if is_convolution:
        yield helper.make_node("Transpose", [node.input[0]], [start], perm=[0, 2, 3, 1])
    yield helper.make_node("DynamicQuantizeMatMul", operands, [end], domain="com.microsoft")
    if is_convolution:
        yield helper.make_node("Transpose", [end], [name], perm=[0, 3, 1, 2])
