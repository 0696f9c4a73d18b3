"""PyTorch modules to ONNX: int8 for a CPU, half precision for a GPU. Only builders import this."""

import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_by_fusion

Precision = Literal["int8", "fp16", "fp32"]
Axes = Mapping[str, Mapping[int, str]]

WEIGHT_LEVELS = 63
"""Seven bits: with eight, CPUs without VNNI overflow a 16-bit partial sum."""
SMALLEST_QUANTISED = 64 * 256
"""Smaller matrices, such as classification heads, cost little and decide much."""
_ORT = "com.microsoft"


def export_onnx(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    axes: Axes,
    path: Path,
    precision: Precision,
    heads_and_width: tuple[int, int] = (0, 0),
) -> None:
    """Trace `module` on example `inputs`. `axes` names the dimensions that vary, by tensor.

    BERT-style attention is fused if the model was loaded with `attn_implementation="eager"` and
    `heads_and_width` is given.
    Weights go in a file beside `path`, which is mapped into memory rather than parsed.
    """
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    graph = optimize_by_fusion(onnx.load(path), "bert", *heads_and_width)
    graph.model.opset_import.append(helper.make_opsetid(_ORT, 1))
    if precision == "int8":
        quantise(graph.model)
    elif precision == "fp16":
        graph.convert_float_to_float16(keep_io_types=True)
    graph.prune_graph()
    OnnxModel.graph_topological_sort(graph.model.graph)
    weights = path.with_suffix(".weights")
    onnx.save(graph.model, path, save_as_external_data=True, location=weights.name)
    # ONNX makes this file private, but an image is built by one user and run by another.
    shutil.copymode(path, weights)


def quantise(model: onnx.ModelProto) -> None:
    """Make each large product with a weight matrix int8, with a scale per token and per column.

    ONNX Runtime's own dynamic quantisation takes one scale from the whole batch, which makes a
    text's score depend on its neighbours.
    """
    graph = model.graph
    weights = {each.name: each for each in graph.initializer}
    constants: dict[str, NDArray[Any]] = {
        "q.one": np.array(1, np.float32),
        "q.step": np.array(1 / 127, np.float32),
        "q.tiny": np.array(1e-12, np.float32),
        "q.zero": np.array(128, np.uint8),
    }
    nodes: list[onnx.NodeProto] = []
    scaled: set[str] = set()
    for node in [part for each in graph.node for part in _UNFUSE.get(each.op_type, _alone)(each)]:
        weight = weights.get(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or len(weight.dims) != 2 or np.prod(weight.dims) < SMALLEST_QUANTISED:
            nodes.append(node)
            continue
        x, w, y = node.input[0], weight.name, node.output[0]
        matrix = numpy_helper.to_array(weight)
        step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_LEVELS
        constants[f"{w}.int8"] = np.round(matrix / step).astype(np.int8)
        constants[f"{w}.step"] = (step / 127).astype(np.float32)
        if x not in scaled:
            scaled.add(x)
            nodes += _per_token_int8(x)
        operands = [f"{x}.int8", f"{w}.int8", "q.one", f"{w}.step", "q.zero"]
        nodes += [
            helper.make_node("MatMulIntegerToFloat", operands, [f"{y}.q"], domain=_ORT),
            helper.make_node("Mul", [f"{y}.q", f"{x}.peak"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    kept = [each for each in graph.initializer if each.name in used]
    kept += [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph.ClearField("node")
    graph.ClearField("initializer")
    graph.node.extend(nodes)
    graph.initializer.extend(kept)


def _with_plain_projection(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Take the projection out of a fused attention, so that it can be quantised."""
    x, weight, bias, mask, _, offsets = [*node.input, "", "", ""][:6]
    y = node.output[0]
    parts = [f"{y}.query", f"{y}.key", f"{y}.value"]
    attention = helper.make_node(
        "MultiHeadAttention", [*parts, bias, mask, offsets], [y], domain=_ORT
    )
    attention.attribute.extend(each for each in node.attribute if each.name != "qkv_hidden_sizes")
    return [
        helper.make_node("MatMul", [x, weight], [f"{y}.projected"]),
        helper.make_node("Split", [f"{y}.projected"], parts, axis=-1),
        attention,
    ]


def _with_plain_norm(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """On a CPU the fused residual and normalisation is several times slower than its parts."""
    x, skip, scale, shift, bias = [*node.input, ""][:5]
    y, _, _, total = [*node.output, "", "", ""][:4]
    total = total or f"{y}.total"
    norm = helper.make_node("LayerNormalization", [total, scale, shift], [y])
    norm.attribute.extend(node.attribute)
    biased = [helper.make_node("Add", [x, bias], [f"{y}.biased"])] if bias else []
    return [*biased, helper.make_node("Add", [f"{y}.biased" if bias else x, skip], [total]), norm]


def _alone(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    return [node]


_UNFUSE = {"Attention": _with_plain_projection, "SkipLayerNormalization": _with_plain_norm}


def _per_token_int8(x: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Abs", [x], [f"{x}.abs"]),
        helper.make_node("ReduceMax", [f"{x}.abs"], [f"{x}.max"], axes=[-1]),
        helper.make_node("Max", [f"{x}.max", "q.tiny"], [f"{x}.peak"]),
        helper.make_node("Div", [x, f"{x}.peak"], [f"{x}.unit"]),
        helper.make_node("QuantizeLinear", [f"{x}.unit", "q.step", "q.zero"], [f"{x}.int8"]),
    ]
