"""PyTorch modules to ONNX: int8 for a CPU, half precision for a GPU. Only builders import this."""

import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import onnx
import torch
from onnx import helper
from onnxruntime.transformers.onnx_model import OnnxModel
from onnxruntime.transformers.optimizer import optimize_by_fusion

from feedwarden.models.int8 import RUNTIME_OPS, quantise

Precision = Literal["int8", "fp16", "fp32"]
Axes = Mapping[str, Mapping[int, str]]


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
    `heads_and_width` is given. The module then takes a `mask` of its tokens.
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
            opset_version=18,
            dynamo=False,
        )
    graph = optimize_by_fusion(onnx.load(path), "bert", *heads_and_width)
    graph.model.opset_import.append(helper.make_opsetid(RUNTIME_OPS, 1))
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
