"""OpenVINO, tract, tinygrad and MLX pass plain calls, and are not blamed for what they lack."""

import os
from functools import cache

import pytest
from support import call, rows, suite_of, tensor, tensorproof

pytestmark = pytest.mark.heavy

MATRIX = tensor([1, -2, 3, 4], shape=[2, 2])
IMAGE = tensor([1, -2, 3, 4], shape=[1, 1, 2, 2])


def onnx(op, *inputs, opset=13, **attrs):
    return call(op, *inputs, dialect="onnx", opset=opset, attrs=attrs)


def constant(data):
    return tensor(data, "int64") | {"const": True}


def recurrent(op, gates, dtype):
    """With no initial state."""
    weights = tensor([0.5] * gates, dtype, [1, gates, 1])
    return onnx(op, tensor([1], dtype, [1, 1, 1]), weights, weights, hidden_size=1)


INT32_ONE = tensor([1], "int32", []) | {"const": True}
QUANTIZED = [tensor([[3]], "int8"), tensor([0.5], "float16", []), tensor([0], "int8", [])]
FLOAT8_SCALING = [tensor([0.5], shape=[]), tensor([1], "float8_e5m2", []) | {"const": True}]
DEEP = tensor([1] * 2, shape=[1, 1, 1, 1, 2])
DEEP_OFFSETS = tensor([0] * 6, shape=[1, 6, 1, 1, 1])
DEEP_MASK = tensor([1] * 2, shape=[1, 2, 1, 1, 1])
DEEP_COLUMNS = [tensor([[[1, 2]]]), constant([1, 1, 2]), constant([1, 1, 1])]

PLAIN_ONNX = [
    onnx("Add", MATRIX, tensor([0.5, 8])),
    onnx("Abs", tensor([-1.5, 2], "float16")),
    onnx("Less", tensor([1, 5], "int32"), tensor([2, 2], "int32")),
    onnx("ReduceSum", MATRIX, constant([1])),
    onnx("Reshape", MATRIX, constant([-1])),
    onnx("MatMul", MATRIX, MATRIX),
    onnx("MaxPool", IMAGE, kernel_shape=[2, 1]),
    onnx("Concat", MATRIX, tensor([1, 2, 3], shape=[1, 3]), axis=0),  # invalid
]

# For each backend: calls that pass, calls that it lacks, and known bugs with their verdicts.
EXPECTED = {
    "openvino": {
        "pass": [
            *PLAIN_ONNX,
            onnx("Slice", MATRIX, constant([1]), constant([str(2**63 - 1)])),
            onnx("Cast", tensor([1, -2, 3]), to=16),
            onnx("Gather", tensor([7, 8], "int64"), tensor([1], "int64")),
            onnx("Constant", value_ints=[-(2**31), 2**31 - 1]),
            onnx("ReduceMax", tensor([7, 8], "int64")),
            onnx("RMSNormalization", MATRIX, tensor([1, 2]), opset=23, stash_type=1),
        ],
        "unsupported": [
            onnx("Det", MATRIX),
            onnx("Abs", tensor([0.1], "float64")),
            onnx("Cast", tensor([2**24 + 1], "int32"), to=11),
            onnx("Identity", tensor([2**40], "int64")),
            onnx("Shape", tensor([], shape=[0, 2**32 + 2])),
            onnx("QuantizeLinear", MATRIX, *FLOAT8_SCALING, opset=21),
            onnx("DeformConv", DEEP, DEEP, DEEP_OFFSETS, None, DEEP_MASK, opset=19),
            onnx("Mul", tensor([2**20], "int64"), tensor([2**20], "int64")),
            onnx("Resize", tensor([True, False], "bool"), None, None, constant([4])),
            onnx("Col2Im", *DEEP_COLUMNS, opset=18),
            onnx("Col2Im", *DEEP_COLUMNS, opset=18, pads=[0] * 6),
            onnx("Constant", value_int=2**31),
            onnx("Constant", value_ints=[1, 2**31]),
            onnx("ReduceMax", tensor([], "int64")),
            onnx("ReduceMin", tensor([], "int64")),
            onnx("RMSNormalization", MATRIX, tensor([1, 2]), opset=23, stash_type=11),
        ],
        "crash": [onnx("Max")],
        "wrong-value": [onnx("Mod", tensor([2**27 + 1], "int32"), tensor([11], "int32"))],
    },
    "tract": {
        "pass": [*PLAIN_ONNX, onnx("Shape", tensor([1]))],
        "unsupported": [
            onnx("Det", MATRIX),
            onnx("Erf", tensor([0.5], "float64")),
            onnx("Pad", MATRIX, constant([0, 1, 0, 1]), opset=19, mode="wrap"),
            recurrent("GRU", 3, "float64"),
            recurrent("LSTM", 4, "float64"),
            onnx("STFT", tensor([[[1], [2]]]), INT32_ONE, None, INT32_ONE, opset=17),
            onnx("QLinearMatMul", *QUANTIZED, *QUANTIZED, *QUANTIZED[1:], opset=21),
            onnx("Attention", IMAGE, IMAGE, IMAGE, None, IMAGE, IMAGE, opset=23) | {"n_outputs": 4},
        ],
        "wrong-dtype": [onnx("ConstantOfShape", constant([1, 2]))],
        "crash": [onnx("MatMul", *[tensor([1, 2, 3, 4, 5, 6, 7, 8, 9], "int64", [3, 3])] * 2)],
    },
    "tinygrad": {
        "pass": [
            *PLAIN_ONNX,
            onnx("Size", MATRIX),
            onnx("ReduceSum", MATRIX, constant([[1]])),  # invalid
        ],
        "unsupported": [
            onnx("Det", MATRIX),
            onnx("Cast", MATRIX, opset=19, to=17),
            onnx("MeanVarianceNormalization", MATRIX, axes=[0]),
        ],
        "wrong-value": [onnx("EyeLike", MATRIX, k=1)],
        "rejected-valid": [onnx("Compress", tensor([1]), tensor([False], "bool"))],
    },
    "mlx": {
        "pass": [
            call("add", MATRIX, tensor([0.5, 8])),
            call("abs", tensor([-0.1], "float64")),
            call("max", MATRIX, attrs={"axis": 1}),
            call("reshape", MATRIX, [4]),
            call("matmul", MATRIX, MATRIX),
            call("sort", MATRIX),
        ],
        "unsupported": [
            call("nonzero", MATRIX),
            call("abs", tensor([[1, 2]], "complex128", [1])),
            call("sort", MATRIX, attrs={"descending": True}),
        ],
        "wrong-value": [call("sign", tensor(["NaN"]))],
    },
}


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    """Runs a backend's calls once, with a home of its own. Gives the rows, and that home."""

    @cache
    def run(backend):
        folder, home = tmp_path_factory.mktemp(backend), tmp_path_factory.mktemp("home")
        suite = suite_of(folder, *(one for calls in EXPECTED[backend].values() for one in calls))
        # OpenVINO's telemetry is off by itself where CI is set.
        inherited = {k: v for k, v in os.environ.items() if k not in ("CI", "XDG_CACHE_HOME")}
        flags = ["--backend", backend, "--suite", suite, "--out", folder / "out"]
        tensorproof("run", *flags, status=1, env=inherited | {"HOME": str(home)})
        return rows(folder / "out"), home

    return run


@pytest.mark.parametrize("backend", EXPECTED)
def test_each_call_gets_its_verdict_in_every_variant(run_of, backend):
    results, _ = run_of(backend)
    verdicts = {}
    for row in results:
        verdicts.setdefault((row["op"], row["id"]), set()).add(row["verdict"])
    assert sorted((op, *sorted(got)) for (op, _), got in verdicts.items()) == sorted(
        (one["op"], verdict) for verdict, calls in EXPECTED[backend].items() for one in calls
    )


@pytest.mark.parametrize("backend", ["openvino", "tract", "tinygrad"])
def test_a_missing_operator_is_a_gap(run_of, backend):
    results, _ = run_of(backend)
    assert {row["gap"] for row in results if "gap" in row} == {"Det"}


@pytest.mark.parametrize("backend", EXPECTED)
def test_nothing_is_written_to_the_users_home(run_of, backend):
    _, home = run_of(backend)
    assert list(home.iterdir()) == []


def test_an_error_in_an_openvino_kernel_is_a_rejection(tmp_path):
    """With a stream of one thread, OpenVINO would return an output that it never wrote."""
    ragged = onnx("Add", tensor([1, 2]), tensor([1, 2, 3]))
    flags = ["--suite", suite_of(tmp_path, ragged), "--variant", "dynamic", "--out", tmp_path]
    tensorproof("run", "--backend", "openvino", *flags)
    assert [row["verdict"] for row in rows(tmp_path)] == ["pass"]


def test_tinygrad_says_that_it_needs_clang(tmp_path):
    flags = ["--backend", "tinygrad", "--op", "Abs", "--out", tmp_path]
    done = tensorproof("run", *flags, status=3, env=os.environ | {"CC": str(tmp_path / "none")})
    assert "apt-get install clang" in done.stderr


CACHE = tensor([1, 2, 3, 4] * 4, "int4", [2, 2, 2, 2])
GRU_INPUTS = [n and tensor([0.5] * n, "float64", [1, n, 1]) for n in (1, 3, 3, None, None, 1)]


@pytest.mark.parametrize(
    ("backend", "lacked"),
    [
        ("openvino", onnx("TensorScatter", CACHE, CACHE, constant([0, 0]), opset=24, axis=2)),
        ("tract", onnx("GRU", *GRU_INPUTS, hidden_size=1, linear_before_reset=1)),
    ],
)
def test_a_refusal_that_says_what_alone_is_supported_is_no_failure(tmp_path, backend, lacked):
    flags = ["--suite", suite_of(tmp_path, lacked, PLAIN_ONNX[0]), "--out", tmp_path]
    tensorproof("run", "--backend", backend, *flags)
    assert "unsupported" in [row["verdict"] for row in rows(tmp_path)]


def test_tract_is_blamed_for_a_default_state_in_a_dtype_that_it_runs(tmp_path):
    suite = suite_of(tmp_path, recurrent("GRU", 3, "float16"), recurrent("RNN", 1, "float64"))
    flags = ["--suite", suite, "--variant", "static", "--out", tmp_path]
    tensorproof("run", "--backend", "tract", *flags, status=1)
    assert [row["verdict"] for row in rows(tmp_path)] == ["rejected-valid"] * 2


@pytest.mark.parametrize(("op", "gates"), [("GRU", 3), ("LSTM", 4)])
def test_tract_is_blamed_in_float64_for_a_refusal_that_is_not_about_the_dtype(tmp_path, op, gates):
    """In any dtype, it joins the two directions of `layout=1` on the wrong axis."""
    weights = tensor([0.5] * 2 * gates, "float64", [2, gates, 1])
    steps = tensor([1, 2], "float64", [1, 2, 1])
    both = onnx(op, steps, weights, weights, opset=14, hidden_size=1, layout=1)
    both["attrs"]["direction"] = "bidirectional"
    suite = suite_of(tmp_path, both, recurrent(op, gates, "float64"))
    flags = ["--suite", suite, "--variant", "static", "--out", tmp_path]
    tensorproof("run", "--backend", "tract", *flags, status=1)
    assert sorted(row["verdict"] for row in rows(tmp_path)) == ["rejected-valid", "unsupported"]
