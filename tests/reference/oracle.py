"""What each specification makes of a call, in NumPy. It shares nothing with the C++ reference.

Each function has the signature that its specification gives, and leaves the shape rules to NumPy
wherever the two agree. ONNX's dtypes and default attributes come from the `onnx` package.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from numpy.lib.array_utils import normalize_axis_index
from reference.arrays import COMPLEXES, DTYPES, FLOATS, NAMES, NARROW, decode

BOOL, INT64, FLOAT32 = DTYPES["bool"], DTYPES["int64"], DTYPES["float32"]


class Unspecified(Exception):
    """The specification leaves the call open. An invalid call raises ValueError, as in NumPy."""


@dataclass
class Answer:
    outputs: Sequence
    operands: Sequence = ()
    linear: Callable | None = None  # from operands of any one dtype to the outputs
    alpha: float = 1
    row_axes: tuple | None = None  # of a log_softmax, whose `outputs` hold its converted input


def valid(condition):
    if not condition:
        raise ValueError


def specified(condition):
    if not condition:
        raise Unspecified


def is_array(value):
    return isinstance(value, np.ndarray)


def linear(function, operands, dtype=None):
    converted = operands if dtype is None else [np.asarray(x).astype(dtype) for x in operands]
    return Answer(function(*converted), operands, function)


def add(a, b, dtype, alpha=1):
    def formula(x, y):
        return [np.asarray(x + (y if alpha == 1 else np.asarray(alpha).astype(y.dtype) * y))]

    answer = linear(formula, (a, b), dtype)
    answer.alpha = alpha
    return answer


def broadcast_to(x, shape):
    return linear(lambda x: [np.broadcast_to(x, shape)], [x])


def expand(x, shape):
    """-1 keeps the size of a dim that `x` has."""
    own = (-1,) * (len(shape) - x.ndim) + x.shape
    return broadcast_to(x, [own[i] if size == -1 else size for i, size in enumerate(shape)])


def broadcast_arrays(*arrays):
    return linear(np.broadcast_arrays, arrays)


def broadcast_shapes(*shapes):
    return Answer([np.broadcast_shapes(*shapes)])


def concat(arrays, axis, promote, joins=lambda x: True):
    valid(arrays)

    def formula(*parts):
        return [np.concatenate(list(filter(joins, parts)) or parts, axis)]

    return linear(formula, arrays, promote(*arrays))


def expand_dims(x, axis):
    return linear(lambda x: [np.expand_dims(x, axis)], [x])


def empty(shape, dtype):
    return Answer([np.zeros(shape, dtype)])


def empty_like(x, dtype=None):
    return empty(x.shape, dtype or x.dtype)


def log_softmax(x, axis, dtype=None):
    """A tensor of rank 0 counts as one row."""
    axis = normalize_axis_index(axis, max(x.ndim, 1))
    return Answer([x.astype(dtype or x.dtype)], [x], row_axes=(axis,) if x.ndim else ())


def same_dtype(*arrays):
    valid(len({x.dtype for x in arrays}) == 1)
    return arrays[0].dtype


def kind(operand):
    """0 for bool, 1 for integers, 2 for floats, real or complex."""
    dtype = np.asarray(operand).dtype
    return 2 if dtype in FLOATS | COMPLEXES else int(dtype != BOOL)


def fits(scalar, dtype):
    if dtype in FLOATS | COMPLEXES or isinstance(scalar, bool):
        return True
    return dtype != BOOL and np.iinfo(dtype).min <= scalar <= np.iinfo(dtype).max


def common_dtype(dtypes):
    """For dtypes of one kind. NumPy cannot join bfloat16 with another float."""
    if len(set(dtypes)) > 1:
        dtypes = [FLOAT32 if dtype == DTYPES["bfloat16"] else dtype for dtype in dtypes]
    return np.result_type(*dtypes)


def require_alpha_of(dtype, alpha):
    if isinstance(alpha, bool):
        specified(dtype == BOOL)
    elif isinstance(alpha, float):
        specified(dtype in FLOATS)
    else:
        specified(alpha in (0, 1) or fits(alpha, dtype))


def dtypes_in(values):
    for value in values:
        if isinstance(value, tuple):
            yield from dtypes_in(value)
        elif isinstance(value, np.ndarray | np.dtype):
            yield value.dtype if is_array(value) else value


@functools.cache
def onnx_schema(op, opset):
    """The dtypes of the operator's data, and its default attributes."""
    schema = onnx.defs.get_schema(op, opset)
    assert schema.since_version == opset
    [constraint] = schema.type_constraints
    names = [text[len("tensor(") : -1].upper() for text in constraint.allowed_type_strs]
    codes = map(onnx.TensorProto.DataType.Value, names)
    names = [onnx.helper.tensor_dtype_to_np_dtype(code).name for code in codes]
    optional = [attribute for attribute in schema.attributes.values() if not attribute.required]
    defaults = {attribute.name: attribute.default_value.i for attribute in optional}
    return {DTYPES[name] for name in names if name in DTYPES} - COMPLEXES, defaults


def onnx_answer(op, opset, inputs, attrs):
    allowed, defaults = onnx_schema(op, opset)
    attrs = defaults | attrs
    valid(inputs and inputs[0].dtype in allowed)
    x = inputs[0]

    def indices():
        valid(inputs[1].dtype == INT64 and inputs[1].ndim == 1)
        return tuple(inputs[1].tolist())

    match op:
        case "Add":
            return add(*inputs, same_dtype(*inputs))
        case "Concat":
            return concat(inputs, attrs["axis"], same_dtype)
        case "Expand":
            return broadcast_to(x, np.broadcast(x, np.ones(indices(), bool)).shape)
        case "Unsqueeze":
            return expand_dims(x, attrs["axes"] if opset < 13 else indices())
        case "LogSoftmax":
            axis = normalize_axis_index(attrs["axis"], x.ndim)
            return Answer([x], [x], row_axes=tuple(range(axis, x.ndim)) if opset < 13 else (axis,))
    raise KeyError(op)


def array_api_promote(*operands):
    arrays = list(filter(is_array, operands))
    specified(len({kind(x) for x in arrays}) == 1)
    dtype = np.result_type(*(x.dtype for x in arrays))
    specified((dtype in FLOATS | COMPLEXES) == (kind(arrays[0]) == 2))
    for scalar in (x for x in operands if not is_array(x)):
        alike = kind(scalar) == kind(arrays[0]) or (kind(scalar), kind(arrays[0])) == (1, 2)
        specified(alike and fits(scalar, dtype))
        dtype = np.result_type(dtype, scalar)
    return dtype


def array_api_add(x1, x2, /):
    dtype = array_api_promote(x1, x2)
    specified(dtype != BOOL)
    return add(x1, x2, dtype)


def array_api_broadcast_arrays(*arrays):
    specified(arrays)
    return broadcast_arrays(*arrays)


def array_api_empty(shape, *, dtype=None):
    answer = empty(shape, dtype)
    specified(dtype is not None)
    return answer


def torch_promote(*operands):
    """Of the highest kind present, tensors with dims decide, else those without, else scalars."""
    dtypes = {np.asarray(x).dtype for x in operands}
    specified(len(dtypes) == 1 or all(d.kind != "u" or d.itemsize == 1 for d in dtypes))
    top = max(map(kind, operands))
    tensors = [x for x in operands if is_array(x) and kind(x) == top]
    deciding = [x for x in tensors if x.ndim] or tensors
    return common_dtype([x.dtype for x in deciding]) if deciding else (BOOL, INT64, FLOAT32)[top]


def torch_add(input, other, *, alpha=1):
    specified(is_array(input))
    dtype = torch_promote(input, other)
    specified(is_array(other) or fits(other, dtype))
    require_alpha_of(dtype, alpha)
    return add(input, other, dtype, alpha)


def torch_broadcast_tensors(*tensors):
    specified(len({x.dtype for x in tensors}) <= 1)
    return broadcast_arrays(*tensors)


def spread(size):
    return size[0] if len(size) == 1 and isinstance(size[0], tuple) else size


def paddle_add(x, y, *, alpha=1):
    if x.dtype != y.dtype:
        specified(x.ndim and y.ndim)
        valid(x.dtype in FLOATS and y.dtype in FLOATS)
    dtype = common_dtype([x.dtype, y.dtype])
    specified(dtype != BOOL or repr(alpha) == "1")
    require_alpha_of(dtype, alpha)
    return add(x, y, dtype, alpha)


def paddle_broadcast_shape(x_shape, y_shape):
    specified(min(x_shape + y_shape, default=0) >= 0)
    return broadcast_shapes(x_shape, y_shape)


def paddle_broadcast_tensors(input):
    same_dtype(*input)
    return broadcast_arrays(*input)


def paddle_expand(x, shape):
    """The documentation gives the sizes as int32."""
    specified(all(size < 2**31 for size in shape))
    return expand(x, shape)


def paddle_unsqueeze(x, axis):
    if isinstance(axis, tuple) and len(axis) != 1:
        specified(axis and axis[0] >= 0 and list(axis) == sorted(set(axis)))
    return expand_dims(x, axis)


def named(names):
    return {DTYPES[name] for name in names.split()}


EVERY = set(NAMES) - COMPLEXES - NARROW
STANDARD = set(NAMES) - NARROW - named("float16 bfloat16")
PADDLE = named("bool float16 float32 float64 int32 int64")
PADDLE_WIDE = PADDLE | named("bfloat16 int8 int16 uint8")

# By dialect and operator: the dtypes that its documentation lists, and what it does with them.
OPERATORS = {
    "array-api": {
        "add": (STANDARD, array_api_add),
        "broadcast_arrays": (STANDARD, array_api_broadcast_arrays),
        "broadcast_shapes": (set(), broadcast_shapes),
        "broadcast_to": (STANDARD, broadcast_to),
        "concat": (STANDARD, lambda arrays, /, *, axis=0: concat(arrays, axis, array_api_promote)),
        "empty": (STANDARD, array_api_empty),
        "empty_like": (STANDARD, empty_like),
        "expand_dims": (STANDARD, expand_dims),
    },
    "torch": {
        "Tensor.expand": (EVERY, lambda self, *size: expand(self, spread(size))),
        "add": (EVERY, torch_add),
        "broadcast_shapes": (set(), broadcast_shapes),
        "broadcast_tensors": (EVERY, torch_broadcast_tensors),
        "broadcast_to": (EVERY, expand),
        "cat": (
            EVERY,
            lambda tensors, dim=0: concat(tensors, dim, torch_promote, lambda x: x.shape != (0,)),
        ),
        "empty": (EVERY, lambda *size, dtype=None: empty(spread(size), dtype or FLOAT32)),
        "empty_like": (EVERY, empty_like),
        "log_softmax": (FLOATS, lambda input, dim, dtype=None: log_softmax(input, dim, dtype)),
        "unsqueeze": (EVERY, lambda input, dim: expand_dims(input, dim)),
    },
    "paddle": {
        "add": (PADDLE_WIDE, paddle_add),
        "broadcast_shape": (set(), paddle_broadcast_shape),
        "broadcast_tensors": (PADDLE, paddle_broadcast_tensors),
        "broadcast_to": (PADDLE | named("bfloat16 uint8"), paddle_expand),
        "concat": (PADDLE_WIDE, lambda x, axis=0: concat(x, axis, same_dtype)),
        "empty": (PADDLE, lambda shape, dtype=None: empty(shape, dtype or FLOAT32)),
        "empty_like": (PADDLE, empty_like),
        "expand": (PADDLE | named("bfloat16 uint8"), paddle_expand),
        "nn.functional.log_softmax": (
            named("float32 float64"),
            lambda x, axis=-1, dtype=None: log_softmax(x, axis, dtype),
        ),
        "unsqueeze": (PADDLE | named("bfloat16 int8"), paddle_unsqueeze),
    },
}


def answer(call):
    """An `Answer`, or "error" or "unspecified"."""
    inputs = decode(call["inputs"])
    attrs = {name: decode(value) for name, value in call["attrs"].items()}
    try:
        if call["dialect"] == "onnx":
            return onnx_answer(call["op"], call["opset"], inputs, attrs)
        dtypes, function = OPERATORS[call["dialect"]][call["op"]]
        specified(dtypes.issuperset(dtypes_in((*inputs, *attrs.values()))))
        return function(*inputs, **attrs)
    except (ValueError, OverflowError):
        return "error"
    except Unspecified:
        return "unspecified"
