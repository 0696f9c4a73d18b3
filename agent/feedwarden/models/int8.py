"""Rewrite a transformer's ONNX graph to run in int8 on a CPU. Only builders import this."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.helper import make_node

WEIGHT_LEVELS = 63
"""Seven bits: with eight, CPUs without VNNI overflow a 16-bit partial sum."""
SMALLEST_QUANTISED = 64 * 256
"""Smaller matrices, such as classification heads, cost little and decide much."""
RUNTIME_OPS = "com.microsoft"
_OPSET = 23
"""The first with `Attention`. Since 18, only operators that encoders lack have changed."""
_CONSTANTS: dict[str, NDArray[Any]] = {
    "q.one": np.array(1, np.float32),
    "q.step": np.array(1 / 127, np.float32),
    "q.tiny": np.array(1e-12, np.float32),
    "q.zero": np.array(128, np.uint8),
    "q.last": np.array([-1]),
    "q.inner_axes": np.array([1, 2]),
}
_SQUARE_MASK = [
    make_node("Cast", ["mask"], ["mask.bool"], to=onnx.TensorProto.BOOL),
    make_node("Unsqueeze", ["mask.bool", "q.inner_axes"], ["mask.row"]),
    make_node("Shape", ["mask"], ["mask.width"], start=1),
    make_node("Concat", ["mask.width"] * 2, ["mask.shape"], axis=0),
    make_node("Expand", ["mask.row", "mask.shape"], ["mask.square"]),
]
"""The graph's input `mask`, by text, one head, query and key."""


def quantise(model: onnx.ModelProto) -> None:
    """Make each large product with a weight matrix int8, with a scale per token and per column.

    ONNX Runtime's own dynamic quantisation takes one scale from the whole batch, which makes a
    text's score depend on its neighbours.
    """
    graph = model.graph
    arrays = _CONSTANTS | {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    nodes = [part for node in graph.node for part in _unfused(node, arrays)]
    nodes = [part for node in nodes for part in _in_int8(node, arrays)]
    # Products with the same input share its quantised form, and layers share their mask.
    nodes = list({node.output[0]: node for node in nodes}.values())
    used = sorted(arrays.keys() & {name for node in nodes for name in node.input})
    graph.ClearField("node")
    graph.ClearField("initializer")
    graph.node.extend(nodes)
    graph.initializer.extend(numpy_helper.from_array(arrays[name], name) for name in used)
    next(each for each in model.opset_import if not each.domain).version = _OPSET


def _unfused(node: onnx.NodeProto, arrays: dict[str, NDArray[Any]]) -> list[onnx.NodeProto]:
    # A sixth input holds offsets for the scores, which only the fused form adds.
    if node.op_type == "Attention" and not any(node.input[4:]):
        return _plain_attention(node, arrays)
    return _plain_norm(node) if node.op_type == "SkipLayerNormalization" else [node]


def _plain_attention(node: onnx.NodeProto, arrays: dict[str, NDArray[Any]]) -> list[onnx.NodeProto]:
    """Projections that can be quantised, and ONNX's attention: twice as fast as the runtime's."""
    x, weight, bias = node.input[:3]
    y, heads = node.output[0], helper.get_node_attr_value(node, "num_heads")
    parts, nodes = [f"{y}.query", f"{y}.key", f"{y}.value"], []
    weights, biases = np.split(arrays[weight], 3, axis=1), np.split(arrays[bias], 3)
    for part, own_weight, own_bias in zip(parts, weights, biases, strict=True):
        arrays |= {f"{part}.weight": own_weight, f"{part}.bias": own_bias}
        nodes += [
            make_node("MatMul", [x, f"{part}.weight"], [f"{part}.plain"]),
            make_node("Add", [f"{part}.plain", f"{part}.bias"], [part]),
        ]
    # A bias on the keys raises all of a query's scores alike, which changes nothing.
    inputs = [parts[0], f"{parts[1]}.plain", parts[2], "mask.square"]
    attention = make_node("Attention", inputs, [y], q_num_heads=heads, kv_num_heads=heads)
    return [*nodes, *_SQUARE_MASK, attention]


def _plain_norm(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """On a CPU the fused residual and normalisation is several times slower than its parts."""
    x, skip, scale, shift, bias = [*node.input, ""][:5]
    y, _, _, total = [*node.output, "", "", ""][:4]
    total = total or f"{y}.total"
    norm = make_node("LayerNormalization", [total, scale, shift], [y])
    norm.attribute.extend(node.attribute)
    biased = [make_node("Add", [x, bias], [f"{y}.biased"])] if bias else []
    return [*biased, make_node("Add", [f"{y}.biased" if bias else x, skip], [total]), norm]


def _in_int8(node: onnx.NodeProto, arrays: dict[str, NDArray[Any]]) -> list[onnx.NodeProto]:
    matrix = arrays.get(node.input[1]) if node.op_type == "MatMul" else None
    if matrix is None or matrix.ndim != 2 or matrix.size < SMALLEST_QUANTISED:
        return [node]
    (x, w), y = node.input, node.output[0]
    step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_LEVELS
    arrays[f"{w}.int8"] = np.round(matrix / step).astype(np.int8)
    arrays[f"{w}.step"] = step.astype(np.float32)
    operands = [f"{x}.int8", f"{w}.int8", "q.one", f"{w}.step", "q.zero"]
    return [
        *_per_token_int8(x, width=len(matrix)),
        make_node("MatMulIntegerToFloat", operands, [f"{y}.q"], domain=RUNTIME_OPS),
        make_node("Mul", [f"{y}.q", f"{x}.step"], [y]),
    ]


def _per_token_int8(x: str, width: int) -> list[onnx.NodeProto]:
    operands = [x, f"{x}.step", f"{x}.zeros"]
    return [
        make_node("Abs", [x], [f"{x}.abs"]),
        make_node("ReduceMax", [f"{x}.abs", "q.last"], [f"{x}.max"]),
        make_node("Max", [f"{x}.max", "q.tiny"], [f"{x}.peak"]),
        make_node("Mul", [f"{x}.peak", "q.step"], [f"{x}.step"]),
        make_node("Shape", [f"{x}.step"], [f"{x}.tokens"]),
        make_node("Expand", ["q.zero", f"{x}.tokens"], [f"{x}.zeros"]),
        make_node("QuantizeLinear", operands, [f"{x}.int8"], axis=-1, block_size=width),
    ]
