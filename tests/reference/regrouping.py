"""Puts generated ONNX cases to an algorithm that is written in NumPy."""

import numpy as np
from reference.arrays import Expected, decode
from support import cases, tensorproof


def valid_calls(op, folder, dtypes, count):
    flags = ["--mode", "value", "--dtype", dtypes, "--max-cases", count]
    tensorproof("generate", "--dialect", "onnx", "--op", op, *flags, "--out", folder)
    for case in cases(folder):
        if "outputs" in case["expect"] and case["level"] == "must":
            attrs = {name: decode(value) for name, value in case["attrs"].items()}
            yield case, decode(case["inputs"]), attrs


def misses(op, folder, dtypes, algorithm, count=250):
    """The cases that `algorithm` fails. It gives None for one that it is not meant for."""
    tried, missed = 0, []
    with np.errstate(all="ignore"):
        for case, inputs, attrs in valid_calls(op, folder, dtypes, count):
            outputs = algorithm(*inputs, **attrs)
            if outputs is not None:
                tried += 1
                wants = map(Expected, case["expect"]["outputs"])
                pairs = zip(wants, outputs, strict=False)
                if not all(w.admits(np.asarray(x).astype(w.values.dtype)) for w, x in pairs):
                    missed.append(case["id"])
    assert tried > 50
    return missed
