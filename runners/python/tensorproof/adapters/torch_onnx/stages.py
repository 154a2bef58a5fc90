"""The stages from a torch call to ONNX Runtime's outputs, and whose fault each failure is."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tensorproof import Rejected, Unsupported, announce_stage
from tensorproof.outcomes import describe

# How TorchScript and dynamo, in that order, name an operator that they cannot lower.
_NO_LOWERING = (
    re.compile(r"Exporting the operator '(\w+)::(\w+)' to ONNX opset version \d+ is not supported"),
    re.compile(r"No ONNX function found for <OpOverload\(op='(\w+)\.(\w+)'"),
)

# How TorchScript declines one form of an operator that it otherwise lowers.
_DECLINED = re.compile(
    r"Unsupported: ONNX export of|ONNX (export )?does (not|NOT) support"
    r"|conversion of \w+ not implemented"
    r"|conversion for that particular output is not supported"
    r"|Unsupported type for attn_mask"
)

# torch documents uint16, uint32 and uint64 (scalar types 27 to 29) as supported only in part.
_NO_DTYPE = re.compile(
    r"ScalarType UInt\d+ is an unexpected tensor scalar type"
    r"|Unknown torch or scalar type: 'UInt\d+'"
    r"|\b2[789] is not a valid JitScalarType"
    r"|Unsupported value kind: UInt"
)


@contextmanager
def stage(name: str, unsupported: Callable[[BaseException], bool] | None = None) -> Iterator[None]:
    """Like `backend_call`, but announces the stage, and leads a message with the root cause."""
    announce_stage(name)
    try:
        yield
    except Exception as error:
        root = _root_cause(error)
        message = f"{name}: {describe(root)}"
        for pattern in _NO_LOWERING:
            if match := pattern.search(str(root)):
                raise Unsupported(message, gap="::".join(match.groups())) from error
        declined = _DECLINED.search(str(root)) or _NO_DTYPE.search(str(root))
        if declined or (unsupported is not None and unsupported(root)):
            raise Unsupported(message) from error
        raise Rejected(message) from error


def _root_cause(error: BaseException) -> BaseException:
    """Dynamo wraps each error in pages of advice."""
    return error if error.__cause__ is None else _root_cause(error.__cause__)
