"""OpenVINO's CPU device, through its ONNX frontend. Needs no `onnx` package.

Its manual says that the device computes in float32 and int32 at the widest, and converts at the
edges. So float64, uint32 and uint64 are not declared. int64, which ONNX needs for shapes and
indices, is judged only where int32 is sure to hold every value.
"""

import re
import sys
from functools import partial
from typing import Any

import numpy as np

from tensorproof import Adapter, Call, Unsupported, backend_call, flatten
from tensorproof.adapters.onnx_compilers import VARIANTS, compile_call
from tensorproof.call import Array
from tensorproof.onnx_model import ELEMENT_TYPES, from_raw_data, raw_data
from tensorproof.outcomes import check_shape

# Importing OpenVINO sends an event and writes under ~/intel, unless this package cannot be found.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

# The frontend loads any opset and states none. Its newest operators, such as TensorScatter, are
# of this one.
_OPSET = 24

_SETTINGS = {
    # By default, float32 is computed in bfloat16 where the processor has it.
    "EXECUTION_MODE_HINT": "ACCURACY",
    "INFERENCE_PRECISION_HINT": "f32",
    "INFERENCE_NUM_THREADS": 1,
    # The caller's thread does the work. A stream of one thread loses a kernel's error, returns an
    # unset output, and crashes in a later call.
    "NUM_STREAMS": 0,
    "ENABLE_CPU_PINNING": False,
}

_DTYPES = {
    "boolean": "bool",
    "bf16": "bfloat16",
    "f16": "float16",
    "f32": "float32",
    "f8e4m3": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2",
    "f8e8m0": "float8_e8m0fnu",
    "f4e2m1": "float4_e2m1fn",
    **{f"i{bits}": f"int{bits}" for bits in (4, 8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (4, 8, 16)},
}

# Their results may be larger than their operands.
_ARITHMETIC = re.compile(
    "Abs|Add|Cast.*|Cum.*|Div|Einsum|Gemm|MatMul|Mul|Neg|Pow|PRelu|Reduce(?!Max|Min).*|Shrink|Sub"
)

_NO_KERNEL = re.compile(
    r"(not|n't) support|unsupported|not implemented|support(s|ed)? only|only [^\n]*support"
    r"|dynamic rank|No suitable implementations"
    # These have only two spatial dims, or lack a dtype.
    r"|DeformConv.*(must be of rank|out-of-range dimension)|Col2Im.*(size|shape) \[2\]"
    r"|Col2Im 'pads' attribute must have size \[4\]"
    r"|DeformConv.*Mask input shape: \[(\d+,){4}"
    r"|AffineGrid.*same element type|Resize.*Input element type must be"
    # It has no zero point but 0 for float8 and float4.
    r"|equal zero for low precision floating point",
    re.IGNORECASE | re.DOTALL,
)


def _lacks_kernel(error: BaseException) -> bool:
    return _NO_KERNEL.search(str(error)) is not None


def _is_past_int32(value: Any) -> bool:
    is_int64 = isinstance(value, np.ndarray) and value.dtype == np.int64
    return is_int64 and bool((value.astype(np.int32) != value).any())


def _is_extreme_of_nothing(call: Call) -> bool:
    """The maximum or minimum of nothing is a limit of the dtype."""
    is_extreme = call.op in ("ReduceMax", "ReduceMin")
    return is_extreme and any(x is not None and x.size == 0 for x in call.inputs[:1])


def _require_32_bits(call: Call, output_types: list[str]) -> None:
    # Exporters end a slice at the largest int64, which OpenVINO is meant to take.
    values = call.inputs[:1] if call.op == "Slice" else flatten([call.inputs, *call.attrs.values()])
    if call.op == "Shape":
        values = [np.array(x.shape, np.int64) for x in call.inputs if x is not None]
    if call.op == "Constant":
        values = [np.array(x, np.int64) if isinstance(x, int) else x for x in values]
    computes = _ARITHMETIC.fullmatch(call.op) or "reduction" in call.attrs
    may_grow = computes or _is_extreme_of_nothing(call)
    if any(map(_is_past_int32, values)) or (may_grow and "i64" in output_types):
        raise Unsupported("OpenVINO computes int64 as int32")
    if call.attrs.get("stash_type") == ELEMENT_TYPES["float64"]:
        raise Unsupported("OpenVINO does not compute in f64")
    for name in output_types:
        if name not in _DTYPES:
            raise Unsupported(f"OpenVINO does not compute in {name}")


def _compile(core: Any, call: Call, model: bytes) -> Any:
    with backend_call(_lacks_kernel):
        try:
            graph = core.read_model(model)
        except RuntimeError as error:
            if "No conversion rule found" in str(error):
                raise Unsupported(f"no operator {call.op}", gap=call.op) from error
            raise
    _require_32_bits(call, [port.element_type.get_type_name() for port in graph.outputs])
    with backend_call(_lacks_kernel):
        return core.compile_model(graph, "CPU", _SETTINGS)


def _to_tensor(array: Array, port: Any) -> Any:
    tensor = ov.Tensor(port.element_type, ov.Shape(array.shape))
    tensor.data.reshape(-1).view(np.uint8)[:] = np.frombuffer(raw_data(array), np.uint8)
    return tensor


def _to_numpy(tensor: Any) -> Array:
    code = ELEMENT_TYPES[_DTYPES[tensor.element_type.get_type_name()]]
    shape = list(tensor.shape)
    check_shape(shape)
    return from_raw_data(tensor.data.tobytes(), code, shape)


def _run(core: Any, call: Call) -> list[Array]:
    compiled, arrays = compile_call(call, partial(_compile, core, call), lambda _: None)
    # An unused input is dropped, and a first input that is passed through takes the output's name.
    names = [min(port.names & arrays.keys() or arrays) for port in compiled.inputs]
    inputs = [_to_tensor(arrays[x], port) for x, port in zip(names, compiled.inputs, strict=True)]
    for tensor in inputs:
        call.watch(tensor.data)
    with backend_call(_lacks_kernel):
        request = compiled.create_infer_request()
        for position, tensor in enumerate(inputs):
            request.set_input_tensor(position, tensor)
        request.infer(share_outputs=True)  # no copy of an output whose shape is unchecked
    return [_to_numpy(tensor) for tensor in request.output_tensors]


def start() -> Adapter:
    core = ov.Core()
    # The first model loads the frontend and the device, which each fork would otherwise do.
    _run(core, Call("Abs", (np.ones(1, np.float32),), {}, variant="static", opset=13))
    return Adapter(
        "openvino",
        ov.__version__.partition("-")[0],
        "onnx",
        partial(_run, core),
        variants=VARIANTS,
        opset=_OPSET,
        dtypes=list(_DTYPES.values()),
        forks=True,
    )
