"""ONNX Runtime, on the CPU or another execution provider. Needs no `onnx` package.

`static` gives the model concrete dims and holds constants as initializers, as an optimised
deployment would. `dynamic` feeds every input to a session that knows neither dims nor ranks, as
inside a graph where inference has given up, so that no load-time check stands in for a kernel's.
Its graph is not optimised, so that no rewrite stands in for the kernel either.
"""

import ctypes
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
import onnxruntime as ort

from tensorproof import Adapter, Call, TensorType, backend_call
from tensorproof.adapters.ort_providers import FATAL_ONLY, Provider, open_provider
from tensorproof.call import Array
from tensorproof.devices import survives
from tensorproof.onnx_model import (
    ELEMENT_TYPES,
    element_type,
    fed,
    feeds,
    from_raw_data,
    one_node_model,
    raw_size,
    with_raw_layout,
)
from tensorproof.onnx_refusals import body_lacks_dtype, runtime_lacks_kernel

# For the adapters that run their models here, on the CPU.
new_session = Provider().new_session
lacks_kernel = runtime_lacks_kernel

# Before 1.20, Python can feed only the dtypes that NumPy has.
_wrap_as = getattr(ort.OrtValue, "ortvalue_from_numpy_with_onnx_type", None)


_NUMPY_TYPES = frozenset(
    [f"tensor({name})" for name in ("bool", "float16", "float", "double")]
    + [f"tensor({sign}int{bits})" for sign in ("", "u") for bits in (8, 16, 32, 64)]
)

Runner: TypeAlias = Callable[[dict[str, Any]], list[Array | None]]


def to_ort(arrays: dict[str, Array]) -> dict[str, Any]:
    """Values that share the memory of arrays of whole bytes. NumPy feeds cannot carry bfloat16."""
    if _wrap_as is None:
        return {name: ort.OrtValue.ortvalue_from_numpy(x) for name, x in arrays.items()}
    return {name: _wrap_as(with_raw_layout(x), element_type(x.dtype)) for name, x in arrays.items()}


def from_ort(value: Any) -> Array:
    code, shape = value.element_type(), value.shape()
    return from_raw_data(ctypes.string_at(value.data_ptr(), raw_size(code, shape)), code, shape)


def load(provider: Provider, static: bool, model: bytes) -> Runner | Exception:
    """What runs the model on its feeds, or else the runtime's refusal to load it."""
    try:
        session = provider.new_session(model, optimised=static)
    except Exception as refusal:
        return refusal.with_traceback(None)
    if all(output.type in _NUMPY_TYPES for output in session.get_outputs()):
        return partial(session.run, None)  # takes a third of the time
    # A kernel may leave an output unset.
    return lambda values: [
        from_ort(output) if output.is_tensor() else None
        for output in session.run_with_ort_values(None, values)
    ]


def loaders(provider: Provider) -> dict[str, Callable[[bytes], Runner | Exception]]:
    """By variant. Loading costs ten times as much as running, whether or not it succeeds.

    Static models seldom repeat, and a session is slower to free once it has left the processor's
    cache. On a device, each session holds memory and handles of its own.
    """
    return {
        "static": lru_cache(2)(partial(load, provider, True)),
        "dynamic": lru_cache(256 if provider.is_cpu else 2)(partial(load, provider, False)),
    }


def model_and_feeds(call: Call) -> tuple[bytes, dict[str, Array]]:
    static = call.variant == "static"
    operands = [
        array if static and i in call.const else fed(array, shape_known=static)
        for i, array in enumerate(call.inputs)
    ]
    return one_node_model(call, operands), feeds(call, operands)


def run(by_variant: dict[str, Callable[[bytes], Any]], call: Call) -> list[Array | None]:
    model, arrays = model_and_feeds(call)
    values = to_ort(arrays)
    with backend_call(lambda error: lacks_kernel(error) or body_lacks_dtype(error, call.op)):
        runner: Runner | Exception = by_variant[call.variant](model)
        if isinstance(runner, Exception):
            raise runner.with_traceback(None)
        return runner(values)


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
    if _wrap_as is None:
        return code < ELEMENT_TYPES["bfloat16"]
    if code <= ELEMENT_TYPES["bfloat16"]:
        return True
    try:
        _wrap_as(np.zeros(0, np.uint8), code)
    except Exception:
        return False
    return True


def _is_healthy(provider: Provider) -> bool:
    return survives(lambda: provider.negate(alone=False))


def start(provider: str = "cpu", tf32: str = "off") -> Adapter:
    chosen = open_provider(provider, tf32)
    ort.set_default_logger_severity(FATAL_ONLY)
    return Adapter(
        "onnxruntime",
        chosen.in_version(ort.__version__),
        "onnx",
        partial(run, loaders(chosen)),
        variants=("static", "dynamic"),
        opset=max(takewhile(_loads_opset, range(7, 100))),
        dtypes=[name for name, code in ELEMENT_TYPES.items() if _has_element_type(code)],
        forks=chosen.is_cpu,
        is_healthy=None if chosen.is_cpu else partial(_is_healthy, chosen),
    )
