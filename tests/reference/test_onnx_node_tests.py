"""The ONNX dialect against the installed `onnx` package: its node tests and its schemas."""

import json
import math
import re
import warnings
from collections import defaultdict
from functools import cache

import numpy as np
import onnx
import pytest
from support import cases, tensorproof

WITHOUT_NODE_TESTS = {"MaxRoiPool"}

COVERED = {
    entry["op"]: entry
    for entry in json.loads(tensorproof("list", "ops", "--dialect", "onnx", "--json").stdout)
}
DTYPES = {dtype for entry in COVERED.values() for dtype in entry["dtypes"]}

# By test name, why ONNX's expected value is wrong. In the pinned release, none is.
WRONG_IN_ONNX = {}

# By test name, why the reference gives no answer to compare.
UNANSWERED = dict.fromkeys(
    [f"test_training_dropout{end}" for end in ("", "_default", "_default_mask", "_mask")],
    "The mask is drawn from NumPy's random numbers, which the specification does not name.",
)

# These cast floats that are out of the integer's range, for which Cast's text defines no result.
UNDEFINED_IN_PART = re.compile(r"test_cast(like)?_FLOAT(16)?_to_U?INT[24]")


class OutsideTheFormat(Exception):
    """The test has strings, sequences or optionals."""


@cache
def node_tests():
    from onnx.backend.test.case.node import collect_testcases

    by_op = defaultdict(list)
    with warnings.catch_warnings(action="ignore"):
        for test in collect_testcases(None):
            nodes = test.model.graph.node
            if len(nodes) == 1 and nodes[0].domain == "" and "_expanded" not in test.name:
                by_op[nodes[0].op_type].append(test)
    return by_op


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    if not isinstance(value, np.ndarray | np.generic) or value.dtype.name not in DTYPES:
        raise OutsideTheFormat
    return np.asarray(value)


def typed(value):
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, int | float):
        return value
    array = as_array(value)
    data = [x if math.isfinite(x) else str(x) for x in array.ravel().tolist()]
    return {"dtype": array.dtype.name, "shape": array.shape, "data": data}


def call_of(test):
    (node,) = test.model.graph.node
    ((inputs, _),) = test.data_sets
    given = dict(zip([x.name for x in test.model.graph.input], inputs, strict=True))
    return {
        "dialect": "onnx",
        "op": node.op_type,
        "opset": test.model.opset_import[0].version,
        "inputs": [typed(given[name]) if name else None for name in node.input],
        "attrs": {a.name: typed(onnx.helper.get_attribute_value(a)) for a in node.attribute},
        "n_outputs": len(node.output),
    }


def admits(element, theirs, bound, test):
    """ONNX computes its expected values in the operator's dtype. They are as near as ONNX states,
    or inside our bound for that dtype."""
    if element is None:
        return UNDEFINED_IN_PART.fullmatch(test.name) is not None
    if isinstance(element, dict):
        return any(admits(choice, theirs, bound, test) for choice in element["any"])
    if not isinstance(theirs, float):
        return int(element) == theirs
    ours = float(element)
    if not math.isfinite(theirs):
        return str(ours) == str(theirs)
    return abs(ours - theirs) <= max(test.atol, bound) + test.rtol * abs(theirs)


def disagreement(test, folder):
    outputs = [as_array(output) for output in test.data_sets[0][1]]
    (folder / "call.json").write_text(json.dumps([call_of(test)]))
    done = tensorproof("generate", "--from", folder / "call.json", "--out", folder, status=(0, 2))
    if done.returncode != 0:
        return done.stderr
    expect = cases(folder)[0]["expect"]
    names = test.model.graph.node[0].output
    if len(expect.get("outputs", [])) != len(names):
        return f"we expect {expect}"[:200]
    named = [ours for ours, name in zip(expect["outputs"], names, strict=True) if name]
    for ours, theirs in zip(named, outputs, strict=True):
        if (ours["dtype"], tuple(ours["shape"])) != (theirs.dtype.name, theirs.shape):
            return f"{ours['dtype']}{ours['shape']} is {theirs.dtype}{theirs.shape} there"
        bounds = np.broadcast_to(ours.get("tolerance", {}).get("abs", 0), theirs.size)
        for i, pair in enumerate(zip(ours["data"], theirs.ravel().tolist(), bounds, strict=True)):
            if not admits(*pair, test):
                return f"element {i}: {pair[0]} is {pair[1]} there"
    return None


@pytest.mark.parametrize("op", COVERED)
def test_node_tests_agree(op, tmp_path):
    outcomes = {}
    for test in node_tests()[op]:
        try:
            if test.model.opset_import[0].version >= COVERED[op]["opsets"][0]["since"]:
                outcomes[test.name] = disagreement(test, tmp_path)
        except OutsideTheFormat:
            continue
    assert bool(outcomes) != (op in WITHOUT_NODE_TESTS)
    excepted = WRONG_IN_ONNX | UNANSWERED
    assert {name: why for name, why in outcomes.items() if why and name not in excepted} == {}
    assert [name for name, why in outcomes.items() if not why and name in excepted] == []


def test_the_default_domain_is_whole():
    outside = (
        "(?<!Reverse)Sequence|String|Regex|TfIdf|Optional|^If$|^Loop$|^Scan$|ImageDecoder"
        "|Random|Bernoulli|Multinomial"
    )
    names = {schema.name for schema in onnx.defs.get_all_schemas() if schema.domain == ""}
    current = {name for name in names if not onnx.defs.get_schema(name).deprecated}
    assert {name for name in current if not re.search(outside, name)} == COVERED.keys()


@pytest.mark.parametrize("op", COVERED)
def test_versions_dtypes_and_attributes_are_the_schemas(op):
    opsets = [n for n in range(11, onnx.defs.onnx_opset_version() + 1) if onnx.defs.has(op, n)]
    schemas = {
        s.since_version: s for n in opsets if not (s := onnx.defs.get_schema(op, n)).deprecated
    }
    ours = {version["since"]: version for version in COVERED[op]["opsets"]}
    assert sorted(ours) == sorted(schemas)
    names = {
        name.lower(): onnx.helper.tensor_dtype_to_np_dtype(code).name
        for name, code in onnx.TensorProto.DataType.items()
        if code
    }
    for since, schema in schemas.items():
        allowed = [x.allowed_type_strs for x in schema.type_constraints]
        constraints = [
            {names.get(name[7:-1], name[7:-1]) for name in types} & DTYPES
            for types in allowed or [schema.inputs[0].types]
        ]
        assert set(ours[since]["dtypes"]) in constraints, since
        known = {*schema.attributes, *(x.name for x in schema.inputs), "n_outputs"}
        assert set(ours[since]["parameters"]) <= known, since
