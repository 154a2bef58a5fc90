"""What every Paddle variant shares: dtypes, the one generic call, and reading its errors."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
import paddle

from tensorproof import Call, Rejected, TensorType, Unsupported, backend_call, flatten
from tensorproof.call import Array, DType
from tensorproof.wire import dtype_named

# The dtypes that `paddle.to_tensor` can make. Its uint16 is another name for bfloat16.
DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)

_NO_KERNEL = re.compile(
    # Eager dispatch.
    r"of kernel `\w+` is not registered"
    # Building a graph: `CheckValueDataType` takes the allowed dtypes from the kernel registry.
    r"|Check data type error for op: "
    # Building a graph: some operators check a list of their own, in Python.
    r"|The data type of '.+' in \w+ must be \["
    # Lowering a graph: a kernel that the registry lacks is an empty one, with no outputs.
    r"|kernel output args \(0\) defs should equal op outputs"
)

# Limits that Paddle states as it refuses a call.
_STATED_LIMIT = re.compile(
    # A graph runs bfloat16 on oneDNN's kernel, which normalises one dim.
    r"MKL-DNN Layer Norm supports only last logical axis"
    # That dim decides the result's rank, so the symbolic pass needs it known. The text is a slip.
    r"|in GatherNdOpInferSymbolicShape: index\[-1\] should be unknown"
)

# The executor puts the Python stack that built the operator, here the adapter's, before the error.
_PYTHON_STACK = re.compile(r'In user code:\s+(?:File ".*\n.*\n\s*)+')


def paddle_dtype(dtype: DType) -> Any:
    if dtype.name not in DTYPES:
        raise Unsupported(f"Paddle cannot make a tensor of dtype {dtype.name}")
    return getattr(paddle, dtype.name)


def numpy_dtype(dtype: Any) -> DType:
    return dtype_named(str(dtype).removeprefix("paddle."))


def to_carrier(array: Array) -> Array:
    """`array` as Paddle takes it from NumPy: bfloat16 travels as uint16."""
    return array.view(np.uint16) if paddle_dtype(array.dtype) == paddle.bfloat16 else array


def from_carrier(array: Array) -> Array:
    """The inverse of `to_carrier`."""
    return array.view(dtype_named("bfloat16")) if array.dtype == np.uint16 else array


def invoke(call: Call, tensor_for: Callable[[Any], Any]) -> Any:
    """Calls the operator, with `tensor_for` making Paddle's form of each array or tensor type."""

    def convert(leaf: Any) -> Any:
        if isinstance(leaf, (np.ndarray, TensorType)):
            return tensor_for(leaf)
        return paddle_dtype(leaf) if isinstance(leaf, np.dtype) else leaf

    # In a graph, the methods of a tensor are those of `pir.Value`.
    on_value = call.op.startswith("Tensor.") and not paddle.in_dynamic_mode()
    function = call.function_in(SimpleNamespace(Tensor=paddle.pir.Value) if on_value else paddle)
    inputs, attrs = call.arguments(convert)
    with paddle_call(call):
        return function(*inputs, **attrs)


@contextmanager
def paddle_call(call: Call) -> Iterator[None]:
    """`backend_call`, knowing the ways in which Paddle says that it does not support a call."""
    try:
        with backend_call(_says_unsupported):
            yield
            if paddle.get_device() != "cpu":
                # A kernel's error may come after its call returns.
                paddle.device.synchronize()
    except Rejected as rejection:
        if _lacks_onednn_bfloat16(call, rejection):
            raise Unsupported("oneDNN has no bfloat16 kernels for this processor") from rejection
        raise Rejected(_PYTHON_STACK.sub("", str(rejection))) from rejection


def _says_unsupported(error: Exception) -> bool:
    return any(pattern.search(str(error)) for pattern in (_NO_KERNEL, _STATED_LIMIT))


def _lacks_onednn_bfloat16(call: Call, rejection: Rejected) -> bool:
    """A graph falls back on oneDNN for bfloat16, and the executor drops the text of its errors."""
    leaves = flatten([call.inputs, *call.attrs.values()])
    return (
        str(rejection).endswith("std::exception")
        and any(str(getattr(leaf, "dtype", leaf)) == "bfloat16" for leaf in leaves)
        and not paddle.base.core.supports_bfloat16()
    )
