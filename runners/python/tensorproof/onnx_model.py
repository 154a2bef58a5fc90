"""A call as an ONNX model of one node, encoded without the `onnx` package.

Field numbers are those of onnx.proto. Nothing is checked, so invalid calls reach the backend.
"""

import math
import struct
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np

from tensorproof.call import Array, Call, DType, TensorType
from tensorproof.outcomes import Unsupported
from tensorproof.wire import dtype_named

ELEMENT_TYPES = {
    "float32": 1,
    "uint8": 2,
    "int8": 3,
    "uint16": 4,
    "int16": 5,
    "int32": 6,
    "int64": 7,
    "bool": 9,
    "float16": 10,
    "float64": 11,
    "uint32": 12,
    "uint64": 13,
    "complex64": 14,
    "complex128": 15,
    "bfloat16": 16,
    "float8_e4m3fn": 17,
    "float8_e4m3fnuz": 18,
    "float8_e5m2": 19,
    "float8_e5m2fnuz": 20,
    "uint4": 21,
    "int4": 22,
    "float4_e2m1fn": 23,
    "float8_e8m0fnu": 24,
    "uint2": 25,
    "int2": 26,
    "float6_e2m3fn": 27,
    "float6_e3m2fn": 28,
}
"""`TensorProto.DataType`."""

# The bits of the element types that share bytes. NumPy gives each element a byte of its own.
_SUB_BYTE_WIDTHS = {21: 4, 22: 4, 23: 4, 25: 2, 26: 2, 27: 6, 28: 6}

# Runtimes promise nothing for a model older than this. No covered operator changed on the way here.
_OLDEST_OPSET = 7

# The first opset that needs each IR version. From IR 4, an initializer is a constant.
_IR_VERSIONS = {1: 4, 10: 5, 11: 6, 12: 7, 15: 8, 19: 9, 21: 10, 23: 11, 24: 12, 25: 13, 28: 14}

# For one value, then for a list: the field of `AttributeProto` and its `AttributeType`.
_ATTRIBUTE_KINDS: dict[type, tuple[tuple[int, int], tuple[int, int]]] = {
    float: ((2, 1), (7, 6)),
    int: ((3, 2), (8, 7)),
    bool: ((3, 2), (8, 7)),
    str: ((4, 3), (9, 8)),
    np.ndarray: ((5, 4), (10, 9)),
}

Operand: TypeAlias = Array | TensorType | None
"""How a node gets an input: as an initializer, as an input of the graph, or not at all."""


def one_node_model(call: Call, operands: Sequence[Operand]) -> bytes:
    """The serialized `ModelProto`. Its outputs have no type, which would give the answer away."""
    if call.opset is None:
        raise ValueError("an ONNX call needs an opset")
    wiring, ends = _wiring(call.op, tuple([x is not None for x in operands]), call.n_outputs)
    attributes = [_field(5, _attribute(*item)) for item in call.attrs.items()]
    graph = [_field(1, wiring + b"".join(attributes)), _field(2, call.op)]
    for i, operand in enumerate(operands):
        if isinstance(operand, TensorType):
            # ONNX has no expressions of symbols; an unknown dim says less, and nothing false.
            dims = tuple([None if isinstance(n, dict) else n for n in operand.shape or ()])
            graph.append(_graph_input(i, operand.dtype, None if operand.shape is None else dims))
        elif operand is not None:
            graph.append(_field(5, _tensor(operand) + _field(8, _input_name(i))))
    ir_version, opset_import = _versions(call.opset)
    return ir_version + _field(7, b"".join(graph) + ends) + opset_import


def fed(array: Array | None, *, shape_known: bool) -> TensorType | None:
    """The operand for an input that is fed when the model runs."""
    if array is None:
        return None
    return TensorType(array.dtype, array.shape if shape_known else None)


def feeds(call: Call, operands: Sequence[Operand]) -> dict[str, Array]:
    """The call's arrays for the inputs of the graph, by name."""
    positions = [i for i, operand in enumerate(operands) if isinstance(operand, TensorType)]
    return {_input_name(i): call.inputs[i] for i in positions}


@cache
def element_type(dtype: DType) -> int:
    """The `TensorProto.DataType` of a dtype."""
    if dtype.name not in ELEMENT_TYPES:
        raise Unsupported(f"the adapter cannot put {dtype.name} in an ONNX model")
    return ELEMENT_TYPES[dtype.name]


@cache
def dtype_of(code: int) -> DType:
    """The dtype of a `TensorProto.DataType`."""
    for name, known in ELEMENT_TYPES.items():
        if known == code:
            return dtype_named(name)
    raise Unsupported(f"the adapter cannot read ONNX element type {code}")


def raw_data(array: Array) -> bytes:
    """The elements as ONNX stores them: without a gap, from the lowest bit of the first byte on."""
    width = _SUB_BYTE_WIDTHS.get(element_type(array.dtype))
    if width is None:
        return array.tobytes()
    codes = np.frombuffer(array.tobytes(), np.uint8).reshape(-1, 1)
    bits = np.unpackbits(codes, axis=1, count=width, bitorder="little")
    return np.packbits(bits, bitorder="little").tobytes()


def raw_size(code: int, shape: Sequence[int]) -> int:
    """The length of `raw_data`, for a `TensorProto.DataType`."""
    width = _SUB_BYTE_WIDTHS.get(code, 8 * dtype_of(code).itemsize)
    return (math.prod(shape) * width + 7) // 8


def from_raw_data(data: bytes, code: int, shape: Sequence[int]) -> Array:
    """The inverse of `raw_data`, for a `TensorProto.DataType`."""
    width = _SUB_BYTE_WIDTHS.get(code)
    if width is not None:
        count = math.prod(shape) * width
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=count, bitorder="little")
        data = np.packbits(bits.reshape(-1, width), axis=1, bitorder="little").tobytes()
    return np.frombuffer(data, dtype_of(code)).reshape(shape)


def with_raw_layout(array: Array) -> Array:
    """An array of the same shape whose memory begins with the `raw_data` of `array`."""
    if element_type(array.dtype) not in _SUB_BYTE_WIDTHS:
        return array
    padded = bytearray(raw_data(array).ljust(array.size, b"\0"))
    return np.frombuffer(padded, np.uint8).reshape(array.shape)


def _input_name(position: int) -> str:
    return f"x{position}"


@lru_cache(maxsize=256)
def _wiring(op: str, given: tuple[bool, ...], n_outputs: int) -> tuple[bytes, bytes]:
    """The node but for its attributes, and the graph's outputs."""
    inputs = [_field(1, _input_name(i) if present else "") for i, present in enumerate(given)]
    outputs = [f"y{i}" for i in range(n_outputs)]
    node = b"".join([*inputs, *(_field(2, name) for name in outputs), _field(4, op)])
    return node, b"".join([_field(12, _field(1, name)) for name in outputs])


@cache
def _versions(opset: int) -> tuple[bytes, bytes]:
    ir_version = max(ir for first, ir in _IR_VERSIONS.items() if first <= opset)
    return _field(1, ir_version), _field(8, _field(1, "") + _field(2, max(opset, _OLDEST_OPSET)))


def _attribute(name: str, value: Any) -> bytes:
    is_list = isinstance(value, tuple)
    items = value if is_list else (value,)
    # The wire does not type an empty list. ONNX's lists that may be empty hold integers.
    number, kind = _ATTRIBUTE_KINDS[type(items[0]) if items else int][is_list]
    encoded = [_field(number, _tensor(x) if isinstance(x, np.ndarray) else x) for x in items]
    return _field(1, name) + b"".join(encoded) + _field(20, kind)


def _tensor(array: Array) -> bytes:
    dims = b"".join([_field(1, dim) for dim in array.shape])
    return dims + _field(2, element_type(array.dtype)) + _field(9, raw_data(array))


@lru_cache(maxsize=4096)
def _graph_input(position: int, dtype: DType, dims: tuple[int | str | None, ...] | None) -> bytes:
    tensor_type = _field(1, element_type(dtype))
    if dims is not None:
        tensor_type += _field(2, b"".join([_field(1, _dimension(dim)) for dim in dims]))
    return _field(11, _field(1, _input_name(position)) + _field(2, _field(1, tensor_type)))


def _dimension(dim: int | str | None) -> bytes:
    return b"" if dim is None else _field(1 if isinstance(dim, int) else 2, dim)


def _field(number: int, value: int | float | str | bytes) -> bytes:
    """One protobuf field: an int64 as a varint, a float in 32 bits, the rest with a length."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", np.float32(value))
    payload = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


@lru_cache(maxsize=4096)
def _varint(number: int) -> bytes:
    if number < 0x80:
        return bytes((number,))
    return bytes((number & 0x7F | 0x80,)) + _varint(number >> 7)
