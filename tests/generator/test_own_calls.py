"""`generate --from` reads calls as people type them."""

import json

import pytest
from support import call, cases, suite_of, tensor, tensorproof

CLEAN = """{"cases": [
  {"dialect": "torch", "op": "unsqueeze",
   "inputs": [{"dtype": "float32", "shape": [1, 2], "data": [1.5, "NaN"]}, 0]}
]}"""


def completed(folder, content, status=0):
    (folder / "mine.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    flags = ["--from", folder / "mine.json", "--out", folder / "suite"]
    done = tensorproof("generate", *flags, status=status)
    return cases(folder / "suite") if status == 0 else done.stderr


def test_calls_of_any_dialect_are_completed_in_order(tmp_path):
    suite = suite_of(
        tmp_path,
        call("add", tensor([0.1], "float16"), 0.5, dialect="torch"),
        call("Add", tensor([1], "int32"), tensor([2], "int32"), dialect="onnx", opset=12),
        call("Add", tensor([1], "int8"), tensor([2], "int8"), dialect="onnx"),
        call("broadcast_to", tensor([1, 2]), [3]),
    )
    rounded, old, newest, invalid = cases(suite)
    assert rounded["inputs"] == [tensor([0.0999755859375], "float16", [1]), {"float": 0.5}]
    assert rounded["expect"]["outputs"] == [tensor([0.60009765625], "float16", [1])]
    assert (old["opset"], newest["opset"]) == (7, 14)
    assert "error" in invalid["expect"]
    assert invalid["control"]["op"] == "broadcast_to"


def test_a_generated_suite_comes_back_unchanged(tmp_path):
    for dialect in ("onnx", "array-api", "torch", "paddle"):
        tensorproof("generate", "--dialect", dialect, "--max-cases", 16, "--out", tmp_path / "all")
        generated = cases(tmp_path / "all")
        assert completed(tmp_path, json.dumps({"cases": generated})) == generated


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "// mine\n" + CLEAN.replace("0]}", "0 /* first */]}"),
        CLEAN.replace("float32", "Float32"),
        CLEAN.replace("float32", "FLOAT"),
        CLEAN.replace("float32", "f32"),
        CLEAN.replace("float32", "torch.float32"),
        CLEAN.replace("[1, 2]", "[1.0, 2.0]").replace(", 0]", ", 0.0]"),
        CLEAN.replace('[1.5, "NaN"]', '[[1.5, "NaN"]]'),
        CLEAN.removeprefix('{"cases":').removesuffix("}"),
    ],
)
def test_a_file_as_typed_reads_as_the_clean_one(tmp_path, typed):
    assert completed(tmp_path, typed) == completed(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("op", "dialect", "key", "clean", "typed"),
    [
        ("Cast", "onnx", "to", 11, "DOUBLE"),
        ("sum", "torch", "dtype", {"dtype": "int32"}, "torch.int"),
        ("sum", "array-api", "dtype", {"dtype": "float64"}, {"dtype": "np.float64"}),
    ],
)
def test_a_dtype_argument_may_be_a_name(tmp_path, op, dialect, key, clean, typed):
    calls = [call(op, tensor([1]), dialect=dialect, attrs={key: x}) for x in (clean, typed)]
    first, second = cases(suite_of(tmp_path, *calls))
    assert first == second


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (CLEAN.replace('"NaN"', "NaN"), ["line 3, column 67", "bare NaN", '"NaN"']),
        (CLEAN.replace('"NaN"', "-inf"), ["line 3", '"-Infinity"']),
        (CLEAN.replace("0]}", "0]},"), ["line 4, column 1", "trailing comma", "remove"]),
        (CLEAN.replace("0]}", "0], /* why */ }"), ["line 3", "trailing comma"]),
        (CLEAN.replace("0]}", "None]}"), ["line 3", "null"]),
        (CLEAN.replace('"torch"', "'torch'"), ["line 2", "single quotes"]),
        (CLEAN[:-9], ["line 3", "cut"]),
        (CLEAN.replace("torch", "törch").encode("latin-1"), ["line 2", "as UTF-8"]),
        (CLEAN.replace('"op"', '"dialect"'), ["cases[0].dialect", "twice"]),
        (CLEAN.replace("cases", "case"), ['"cases" is missing', "bare list"]),
        (CLEAN.encode("utf-16-le"), ["UTF-16", "UTF-8"]),
        (CLEAN + "\0" + CLEAN, ["line 4", "zero byte"]),
        (CLEAN.encode("utf-16"), ["UTF-16", "UTF-8"]),
        (CLEAN.replace('"inputs"', '"input"'), ["case 1", '"inputs"']),
        (CLEAN.replace("unsqueeze", "unsqueez"), ["case 1", '"unsqueeze"']),
        (CLEAN.replace("float32", "int8").replace('1.5, "NaN"', "1, 300"), ["data[1]", "int8"]),
        (CLEAN.replace("[1, 2]", "[2, 3]"), ["inputs[0]", "needs 6 values, found 2"]),
        (CLEAN.replace(", 0]", "]"), ["case 1", "dim"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_fault_is_named_with_its_place_and_nothing_is_written(tmp_path, typed, words):
    message = completed(tmp_path, typed, status=2)
    assert [word for word in ["mine.json", *words] if word not in message] == [], message
    assert not (tmp_path / "suite").exists()
