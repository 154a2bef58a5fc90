"""`plain_sweep.py SHAPES FILE` writes cases of Add as one would with NumPy and `json`.

SHAPES has the pairs of shapes that `generate` wrote. The values are drawn here, and the tags are
only those that a line of Python gives.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

Shape = tuple[int, ...]
RANDOM = np.random.default_rng(0)


def drawn(shape: Shape) -> Any:
    return (RANDOM.integers(-40, 40, shape) / 2).astype(np.float32)


def tensor(array: Any) -> dict[str, Any]:
    return {"dtype": "float32", "shape": array.shape, "data": array.ravel().tolist()}


def call(a: Any, b: Any) -> dict[str, Any]:
    add = {"dialect": "onnx", "op": "Add", "opset": 13, "mode": "value"}
    return add | {"inputs": [tensor(a), tensor(b)], "attrs": {}}


def fitted(shape: Shape, other: Shape) -> Shape:
    """`shape` with the smaller size in each dim that clashes."""
    facing = ((1,) * len(shape) + other)[len(other) :]
    return tuple(n if m == 1 or n == 1 else min(n, m) for n, m in zip(shape, facing, strict=True))


def case(left: Shape, right: Shape) -> dict[str, Any]:
    a, b = drawn(left), drawn(right)
    made = call(a, b)
    text = json.dumps(made, sort_keys=True, separators=(",", ":"))
    made["id"] = f"onnx/Add/float32/{xxhash.xxh3_64_hexdigest(text.encode())}"
    try:
        made["expect"] = {"outputs": [tensor(np.asarray(a + b))]}
    except ValueError:
        made["expect"] = {"error": "broadcast.dims-compatible"}
        made["control"] = call(drawn(fitted(left, right)), drawn(fitted(right, left)))
    tags = {
        "broadcast": left != right,
        "invalid": "control" in made,
        "rank-0": not (left and right),
        "unequal-ranks": len(left) != len(right),
        "zero-size": 0 in left + right,
    }
    return made | {"level": "must", "tags": [tag for tag, applies in tags.items() if applies]}


pairs = json.loads(Path(sys.argv[1]).read_bytes())
lines = [json.dumps(case(tuple(a), tuple(b)), separators=(",", ":")) for a, b in pairs]
Path(sys.argv[2]).write_text('{"format": 1, "cases": [\n' + ",\n".join(lines) + "\n]}\n")
