"""The built-in backend `onnxruntime-web`, as `npm ci` at the root installs it."""

import json

import pytest
from support import ROOT, call, lines, rows, suite_of, tensor, tensorproof


def node(op, *inputs, opset=21, **fields):
    return call(op, *inputs, dialect="onnx", opset=opset, **fields)


def constant(data):
    return tensor(data, "int64") | {"const": True}


ROW = tensor([[[1, 2]]])
DILATED_SAME = {"auto_pad": "SAME_UPPER", "dilations": [2]}
VAST = tensor([], shape=[0, 2**32])

# Each operator costs a fresh runtime, so there are few.
CASES = {
    "trap": (node("Div", tensor([-(2**31)], "int32"), tensor([-1], "int32")), "crash"),
    "after a trap": (node("Div", tensor([6], "int32"), tensor([-2], "int32")), "pass"),
    "int64": (node("Div", tensor([str(2**63 - 1)], "int64"), tensor([1], "int64")), "pass"),
    "float16": (node("Div", tensor([1, "-0.0"], "float16"), tensor([4], "float16")), "pass"),
    "rejection": (node("Div", tensor([1, 2]), tensor([1, 2, 3])), "pass"),
    "constant": (node("Reshape", tensor([], shape=[0]), constant([0, 3])), "pass"),
    "vast dim": (node("Reshape", VAST, constant([0])), "unsupported"),
    "vast constant": (node("Constant", attrs={"value": VAST}), "unsupported"),
    "int4 input": (node("Cast", tensor([1, -8, 7], "int4"), attrs={"to": 6}), "pass"),
    "int4 output": (node("Cast", tensor([1]), attrs={"to": 22}), "unsupported"),
    "bfloat16 output": (node("Cast", tensor([1]), attrs={"to": 16}), "unsupported"),
    "no kernel": (node("Tan", tensor([1], "float64")), "unsupported"),
    "no such option": (node("Conv", ROW, ROW, attrs=DILATED_SAME), "unsupported"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    suite = suite_of(folder, *(case for case, _ in CASES.values()))
    flags = ["--backend", "onnxruntime-web", "--suite", suite, "--out", folder / "out"]
    tensorproof("run", *flags, status=1)
    return folder / "out"


def test_each_case_gets_its_verdict_in_both_variants(results):
    for variant in ("static", "dynamic"):
        verdicts = [row["verdict"] for row in rows(results) if row["variant"] == variant]
        assert dict(zip(CASES, verdicts, strict=True)) == {
            name: verdict for name, (_, verdict) in CASES.items()
        }
    assert "RuntimeError: divide result unrepresentable" in rows(results)[0]["message"]


def test_it_states_the_installed_release(results):
    pinned = json.loads((ROOT / "package.json").read_text())["devDependencies"]["onnxruntime-web"]
    hello = lines(results)[0]["backend"]
    assert (hello["version"], hello["opset"]) == (pinned, 26)
    assert "bfloat16" not in hello["dtypes"]
