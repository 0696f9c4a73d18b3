"""Make the recogniser's channel mixers, most of its work, run in int8.

ONNX Runtime's dynamic int8 is fast for matrix products and slow for convolutions, so each pair of
1 x 1 convolutions is rewritten as products first. Lines are read one at a time, so a line's scales
never depend on its neighbours.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir
from numpy.typing import NDArray
from onnx_ir.passes.common import IdentityEliminationPass
from onnxruntime.quantization import quantize_dynamic
from onnxscript.rewriter import pattern, rewrite


def build(folder: Path, source: str) -> None:
    network = onnx_ir.load(source)
    IdentityEliminationPass()(network)
    network = rewrite(network, [pattern.RewriteRule(_as_convolutions, _as_products)])
    quantize_dynamic(
        onnx_ir.to_proto(network),
        folder / "recogniser.onnx",
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        # Seven-bit weights cannot overflow the 16-bit sums of CPUs without VNNI.
        reduce_range=True,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def _as_convolutions(
    op: Any, x: Any, w1: Any, b1: Any, w2: Any, b2: Any, root: Any, one: Any, half: Any
) -> Any:
    wide = op.Add(op.Conv(x, w1), b1)
    gelu = op.Mul(op.Mul(wide, op.Add(op.Erf(op.Div(wide, root)), one)), half)
    return op.Add(op.Conv(gelu, w2), b2)


def _as_products(op: Any, x: Any, w1: Any, b1: Any, w2: Any, b2: Any, **_: Any) -> Any:
    def constant(source: Any, values: NDArray[np.float32]) -> Any:
        return op.initializer(onnx_ir.tensor(values.copy()), name=f"{source.name}.dense")

    def dense(rows: Any, weight: Any, bias: Any) -> Any:
        product = op.MatMul(rows, constant(weight, weight.const_value.numpy()[:, :, 0, 0].T))
        return op.Add(product, constant(bias, bias.const_value.numpy().ravel()))

    wide = op.Gelu(dense(op.Transpose(x, perm=[0, 2, 3, 1]), w1, b1), _domain="com.microsoft")
    return op.Transpose(dense(wide, w2, b2), perm=[0, 3, 1, 2])
