"""tinygrad's own ONNX runner, on its CPU device. Needs no `onnx` package, but needs Clang."""

import os
import re
from functools import cache
from importlib.metadata import version
from subprocess import CalledProcessError
from typing import Any

# Read on import. The cache of compiled kernels would be written under the user's home.
os.environ.update(DEV="CPU:CLANG", CACHELEVEL="0", NUM_CPU_THREADS="1", PARALLEL="0")

import numpy as np
from tinygrad import Device, Tensor, dtypes
from tinygrad.nn.onnx import OnnxDataType, OnnxRunner, onnx_ops

from tensorproof import Adapter, Call, Unsupported, backend_call
from tensorproof.call import Array
from tensorproof.onnx_model import dtype_of, fed, feeds, one_node_model

# The runner loads any opset and states none. Its own tests use ONNX 1.19, which has this one.
_OPSET = 24

_NO_KERNEL = re.compile(
    "not a valid OnnxDataType|not supported|only .*supported|invalid coordinate_transformation_mode"
    # An operator is a Python function, with a parameter for each attribute and input that it has.
    "|unexpected keyword argument|positional arguments? but"
)

# Python's words for a bad comparison, and tinygrad's for a bad index: neither names a lack.
_MISUSE = re.compile(r"not supported between instances|\bindex( dtype |=).* is not supported")


def _lacks_kernel(error: BaseException) -> bool:
    if isinstance(error, NotImplementedError):
        return True
    return _NO_KERNEL.search(str(error)) is not None and _MISUSE.search(str(error)) is None


@cache
def _has_bfloat16() -> bool:
    """tinygrad writes `__bf16`, which Clang 14 refuses on x86-64."""
    try:
        Device["CPU"].compiler.compile("__bf16 x;")
    except CalledProcessError:
        return False
    return True


def _evaluate(output: Any) -> Array:
    """`Size` gives a Python int, and `Tensor.numpy` would widen bfloat16."""
    if isinstance(output, Tensor) and output.dtype == dtypes.bfloat16:
        if not _has_bfloat16():
            raise Unsupported("this Clang has no bfloat16")
        bits: Array = output.bitcast(dtypes.uint16).numpy()
        return bits.view(dtype_of(OnnxDataType.BFLOAT16))
    return np.asarray(output.numpy() if isinstance(output, Tensor) else output)


def run(call: Call) -> list[Array]:
    if call.op not in onnx_ops:
        raise Unsupported(f"no operator {call.op}", gap=call.op)
    operands = [
        array if i in call.const else fed(array, shape_known=True)
        for i, array in enumerate(call.inputs)
    ]
    model = Tensor(one_node_model(call, operands), device="PYTHON")
    with backend_call(_lacks_kernel):
        outputs = OnnxRunner(model)(feeds(call, operands))
        return [_evaluate(output) for output in outputs.values()]  # they are lazy until here


def start() -> Adapter:
    try:
        Device["CPU"]  # opening it compiles a few programs
    except Exception as error:
        raise RuntimeError(
            "tinygrad compiles for the CPU with Clang. Install it (apt-get install clang), "
            f"and leave CC unset or have it name Clang. Opening the device gave: {error}"
        ) from error
    names = [dtype_of(code).name for code in OnnxDataType]
    if not _has_bfloat16():
        names.remove("bfloat16")
    # No forks: its buffers are shared mappings, which a fork would write for its parent too.
    return Adapter("tinygrad", version("tinygrad"), "onnx", run, opset=_OPSET, dtypes=names)
