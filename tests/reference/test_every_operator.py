"""What holds for each operator, whatever it computes, on a prefix of its standard tier."""

import gc
import json

import numpy as np
import pytest
from reference.arrays import DTYPES, FLOATS, Expected, decode
from support import cases, suite_of, tensorproof

STEP = 2.0**-22


@pytest.fixture(scope="module", params=["onnx", "array-api", "torch", "paddle"])
def sample(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    tensorproof("generate", "--dialect", request.param, "--max-cases", 100, "--out", folder)
    gc.disable()
    with np.errstate(all="ignore"):
        yield cases(folder)
    gc.enable()


def test_every_rejection_has_a_valid_control(sample, tmp_path):
    errors = [case for case in sample if "error" in case["expect"]]
    assert [case["id"] for case in errors if "control" not in case] == []
    controls = {repr(case["control"]): case["control"] for case in errors}
    completed = cases(suite_of(tmp_path, *controls.values()))
    assert len(completed) > 100
    assert [case["id"] for case in completed if "outputs" not in case["expect"]] == []


def test_no_tolerance_lets_zeros_pass(sample):
    bounded, blunt = 0, []
    for case in sample:
        tensors = [x for x in case["expect"].get("outputs", ()) if isinstance(x, dict)]
        if not any("tolerance" in x and DTYPES[x["dtype"]] in FLOATS for x in tensors):
            continue
        wants = [Expected(x) for x in tensors]
        # Where a whole result underflows or cancels, zero is a sound answer.
        if any((np.abs(want.values.astype(np.float64)) > 2**-10).any() for want in wants):
            bounded += 1
            if all(want.admits(np.zeros_like(want.values)) for want in wants):
                blunt.append(case["id"])
    assert bounded > 1000
    assert blunt == []


def floats(values):
    for value in values:
        if isinstance(value, list):
            yield from floats(value)
        elif isinstance(value, dict) and "data" in value and DTYPES[value["dtype"]] in FLOATS:
            yield value


def operands(call):
    return list(floats([*call["inputs"], *call["attrs"].values()]))


def moved(call, shifts):
    call = json.loads(json.dumps(call))
    for tensor, shift in zip(operands(call), shifts, strict=True):
        tensor["data"] = (decode(tensor).ravel() + shift).tolist()
    return call


def middles(outputs):
    """The elements of all outputs, with NaN for one whose values differ by more than rounding."""
    parts = []
    for want in map(Expected, outputs):
        parts.append(want.values.astype(np.float64))
        for i, choices in want.choices.items():
            alike = choices.size > 0 and np.allclose(choices, choices[0], rtol=0, atol=1e-13)
            parts[-1][i] = choices[0] if alike else np.nan
    return np.concatenate(parts)


@pytest.mark.parametrize("dialect", ["array-api", "torch", "paddle"])
def test_gradients_are_the_slopes_of_the_values(dialect, tmp_path):
    """Along a random direction, from a point that is moved off any kink or tie."""
    flags = ["--mode", "grad", "--dtype", "float64,bool", "--max-cases", 6]
    tensorproof("generate", "--dialect", dialect, *flags, "--out", tmp_path / "grad")
    rng, directions, calls = np.random.default_rng(0), [], []
    for case in cases(tmp_path / "grad"):
        call = {key: case[key] for key in ("dialect", "op", "inputs", "attrs")}
        cotangents = list(floats(case.get("cotangents", [])))
        if not cotangents:  # no output is a float, so none has a slope
            continue
        tensors = operands(call) + cotangents
        # A step is lost beside a large offset, or the -inf of a mask.
        if all(x["dtype"] == "float64" and (np.abs(decode(x)) < 1e6).all() for x in tensors):
            call = moved(call, [rng.uniform(0.01, 0.02, len(x["data"])) for x in operands(call)])
            judged = [Expected(x).single for x in case["expect"]["outputs"]]
            direction = [rng.uniform(0.5, 1, mask.size) * mask for mask in judged]
            directions.append(np.concatenate(direction))
            calls.append(call | {"mode": "grad", "cotangents": case["cotangents"]})
            calls += [moved(call, [step * x for x in direction]) for step in (STEP, -STEP)]
    completed = iter(cases(suite_of(tmp_path, *calls)))

    sloped, wrong = set(), []
    for direction, case, *ends in zip(directions, *[completed] * 3, strict=True):
        if "unspecified" in case["expect"]:  # the move has parted equal bounds the wrong way
            continue
        weighed = [i for i, cotangent in enumerate(case["cotangents"]) if cotangent]
        weights = middles(case["cotangents"][i] for i in weighed)
        above, below = (weights * middles(x["expect"]["outputs"][i] for i in weighed) for x in ends)
        terms = middles(case["expect"]["outputs"]) * direction
        slack = 1e-5 * np.nansum(np.abs(terms)) + 1e-8 * np.nansum(np.abs(above))
        if abs(np.nansum(above - below) / (2 * STEP) - np.nansum(terms)) > slack:
            wrong.append(case["id"])
        if np.isfinite(terms).any():
            sloped.add(case["op"])
    assert wrong == []
    listed = json.loads(tensorproof("list", "ops", "--dialect", dialect, "--json").stdout)
    assert sloped == {entry["op"] for entry in listed if "grad" in entry["modes"]}
