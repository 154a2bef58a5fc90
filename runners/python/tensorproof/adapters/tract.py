"""tract on the CPU, through its Python package. Needs no `onnx` package.

A Rust panic cannot unwind through tract's C interface. It aborts the process, as it would a user's,
and so is a crash.
"""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import tract

from tensorproof import Adapter, Call, Rejected, Unsupported, backend_call
from tensorproof.adapters.onnx_compilers import VARIANTS, compile_call
from tensorproof.call import Array

# tract loads any opset and states none. Its own tests end at ONNX 1.19, which has this one.
_OPSET = 24

# Those of `tract.DatumType`, less the complex ones, which the native library is built without.
_DTYPES = (
    *("bool", "float16", "float32", "float64"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)

_NO_KERNEL = re.compile(
    r"""not\ support | only\ support | [Uu]nsupported | can\ not\ be\ typed
    # dtypes
    | is\ not\ a\ number | Unknown\ DatumType | TensorProto\.DataType | eval\ in-place\ not\ defined
    | Mask\ must\ be\ floating | suitable\.len | uantizeLinear.*unify\ \w+\ with\ F32
    | datum\ type\ error | (QLinearMatMul|STFT).*inputs\[\d\]\.datum_type\ ==\ (F32|I64)
    # inputs that are not known when it compiles
    | (not|be|a)\ const | to\ be\ determined
    # optional outputs: the statistics of training, and the scores
    | BatchNorm.*Wrong\ number\ of\ outputs | Attention.*Op\ says\ \d,\ node\ says\ 4""",
    re.VERBOSE | re.DOTALL,
)

# A float32 default state where one of float64 belongs, found when it runs or when it optimises.
_FLOAT32_STATE = re.compile(
    r"got [\d,]+F32 .*expected to match fact [\d,]+F64|substitute a [\d,]+F64 by [\d,]+F32"
)


def _lacks_kernel(error: BaseException) -> bool:
    return _NO_KERNEL.search(str(error)) is not None


def _compile(op: str, model: bytes) -> Any:
    # tract loads only from a path, and a file in memory is not left behind by a crash.
    with os.fdopen(os.memfd_create("model")) as file:
        path = Path(f"/proc/self/fd/{file.fileno()}")
        path.write_bytes(model)
        with backend_call(_lacks_kernel):
            try:
                return tract.onnx().load(path).into_model().into_runnable()
            except tract.TractError as error:
                if f"Unimplemented({op})" in str(error):
                    raise Unsupported(f"no operator {op}", gap=op) from error
                raise


def _symbol(size: int) -> int | str:
    """tract unifies dims by name, and must know which are 1 to broadcast or squeeze them."""
    return size if size < 2 else f"n{size}"


def _to_numpy(tensor: Any) -> Array:
    try:
        array: Array = tensor.to_numpy()
    except tract.TractError as error:
        if "TDim" not in str(error):
            raise Unsupported(str(error)) from error
        # An int64 that may be a dim has a type of its own, and cannot be read if it is a symbol.
        with backend_call(unsupported=lambda error: "Undetermined symbol" in str(error)):
            tensor = tensor.convert_to(tract.DatumType.I64)
        array = tensor.to_numpy()
    return array


def _run(call: Call) -> list[Array]:
    runnable, arrays = compile_call(call, partial(_compile, call.op), _symbol)
    inputs = [tract.Tensor.from_numpy(array) for array in arrays.values()]
    with backend_call(_lacks_kernel):
        outputs = runnable.run(inputs)
    return [_to_numpy(output) for output in outputs]


def run(call: Call) -> list[Array]:
    try:
        return _run(call)
    except Rejected as refusal:
        # tract says that it has no float64 gates, unless it trips over a default state first.
        if call.op in ("GRU", "LSTM") and _FLOAT32_STATE.search(str(refusal)):
            raise Unsupported(f"no {call.op} of float64: {refusal}") from refusal
        raise


def start() -> Adapter:
    os.environ["RUST_BACKTRACE"] = "0"  # or each error would carry one
    return Adapter(
        "tract",
        tract.version(),
        "onnx",
        run,
        variants=VARIANTS,
        opset=_OPSET,
        dtypes=_DTYPES,
        forks=True,
    )
