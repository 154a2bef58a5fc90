"""ONNX Runtime on the CPU. Needs no `onnx` package.

`static` gives the model concrete dims and holds constants as initializers, as an optimised
deployment would. `dynamic` feeds every input to a session that knows neither dims nor ranks, as
inside a graph where inference has given up, so that no load-time check stands in for a kernel's.
Its graph is not optimised, so that no rewrite stands in for the kernel either.
"""

import ctypes
import re
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np
import onnxruntime as ort

from tensorproof import Adapter, Call, TensorType, backend_call
from tensorproof.call import Array
from tensorproof.onnx_model import (
    ELEMENT_TYPES,
    element_type,
    fed,
    feeds,
    from_raw_data,
    one_node_model,
    with_raw_layout,
)

_FATAL_ONLY = 4  # errors arrive as exceptions, and need not be logged as well

_NO_KERNEL = (
    "NOT_IMPLEMENTED",
    "data type is not supported with",  # a scatter that has no reduction for a dtype
    "does not support double yet",  # GRU and LSTM
    "is not currently registered or supported",  # an output of a dtype that the runtime lacks
    "Unsupported value attribute datatype",  # ConstantOfShape
)

_ILL_TYPED_NODE = re.compile(r"Type Error: .* of operator \((\w+)\) in node")


def new_session(model: bytes, *, optimised: bool = True) -> Any:
    """A session with one thread, and ONNX Runtime's default optimisations or none."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    if not optimised:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


@lru_cache(maxsize=256)
def _session_or_refusal(model: bytes, *, optimised: bool) -> Any:
    """Loading costs ten times as much as running, whether or not it succeeds."""
    try:
        return new_session(model, optimised=optimised)
    except Exception as refusal:
        return refusal


def lacks_kernel(error: BaseException) -> bool:
    return any(words in str(error) for words in _NO_KERNEL)


def _body_lacks_dtype(error: BaseException, op: str) -> bool:
    """An operator without a kernel is replaced by its function body, which may not take a dtype."""
    ill_typed = _ILL_TYPED_NODE.search(str(error))
    return ill_typed is not None and ill_typed[1] != op


def to_ort(arrays: dict[str, Array]) -> dict[str, Any]:
    """Values that share the memory of arrays of whole bytes. NumPy feeds cannot carry bfloat16."""
    wrap = ort.OrtValue.ortvalue_from_numpy_with_onnx_type
    return {name: wrap(with_raw_layout(x), element_type(x.dtype)) for name, x in arrays.items()}


def from_ort(value: Any) -> Array:
    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    return from_raw_data(data, value.element_type(), value.shape())


def run(call: Call) -> list[Array | None]:
    static = call.variant == "static"
    operands = [
        array if static and i in call.const else fed(array, shape_known=static)
        for i, array in enumerate(call.inputs)
    ]
    model = one_node_model(call, operands)
    values = to_ort(feeds(call, operands))
    with backend_call(lambda error: lacks_kernel(error) or _body_lacks_dtype(error, call.op)):
        session = _session_or_refusal(model, optimised=static)
        if isinstance(session, Exception):
            raise session.with_traceback(None)
        outputs = session.run_with_ort_values(None, values)
    # A kernel may leave an output unset.
    return [from_ort(output) if output.is_tensor() else None for output in outputs]


def _loads_opset(opset: int) -> bool:
    # `Not` has had one version, so only the opset itself can be refused.
    model = one_node_model(Call("Not", (), {}, opset=opset), [TensorType(np.dtype(bool), ())])
    try:
        new_session(model)
    except Exception:
        return False
    return True


def _has_element_type(code: int) -> bool:
    """Every release has those up to bfloat16. Each later one takes a byte in NumPy."""
    if code <= ELEMENT_TYPES["bfloat16"]:
        return True
    try:
        ort.OrtValue.ortvalue_from_numpy_with_onnx_type(np.zeros(0, np.uint8), code)
    except Exception:
        return False
    return True


def start() -> Adapter:
    ort.set_default_logger_severity(_FATAL_ONLY)
    return Adapter(
        "onnxruntime",
        ort.__version__,
        "onnx",
        run,
        variants=("static", "dynamic"),
        opset=max(takewhile(_loads_opset, range(7, 100))),
        dtypes=[name for name, code in ELEMENT_TYPES.items() if _has_element_type(code)],
        forks=True,
    )
