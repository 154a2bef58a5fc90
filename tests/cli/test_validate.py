import json
import shutil

import pytest
from schemas.documents import SPOILED_CASES, SPOILED_RESULTS, Documents, spoiled
from support import ROOT, cases, lines, tensorproof

# What only a reader can see, and a JSON Schema cannot.
INCONSISTENT_CASES = [
    (2, "inputs.0.shape", [2, 3], "inputs[0]: shape [2, 3] needs 6 values, found 3"),
    (2, "inputs.0.shape", [2**13, 2**13], "inputs[0]: shape [8192, 8192] is past the limit"),
    (2, "inputs.0.data.2", 0.1, "inputs[0].data[2]: 0.1 is not a value of float32"),
    (2, "inputs.0.data.2", 1e39, "inputs[0].data[2]: 1e+39 is out of the range of float32"),
    (1, "inputs.0.data.0", 128, "inputs[0].data[0]: 128 is out of the range of int8"),
    (2, "inputs.0.data.2", 4.0, "id: is not that of this call"),
    (2, "expect.outputs.0.data", [3], "expect.outputs[0]: shape [3] needs 3 values, found 1"),
    (2, "expect.outputs.0.tolerance", {"abs": [1, 1]}, "tolerance.abs: shape [3] needs 3 values"),
    (5, "expect.bindings.1.symbols", {}, 'expect.bindings[1].symbols: "N" is missing'),
    (5, "expect.bindings.1.shapes", [], "expect.bindings[1].shapes: needs 1 shape"),
]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return Documents(tmp_path_factory.mktemp("documents"))


def refusal(path):
    done = tensorproof("validate", path, status=2)
    assert done.stdout == ""
    return done.stderr


@pytest.mark.parametrize("dialect", ["onnx", "array-api", "torch", "paddle"])
def test_the_standard_tier_is_valid(dialect, standard_suite):
    suite = standard_suite(dialect)
    count = json.loads((suite / "manifest.json").read_text())["cases"]
    assert tensorproof("validate", suite).stdout == f"{suite}: valid, {count:,} cases\n"


def test_every_kind_of_real_output_is_valid(real):
    [vector_file] = real.suite.glob("cases.*.json")
    said = {
        real.suite: "6 cases",
        real.suite / "manifest.json": "6 cases",
        vector_file: "6 cases",
        ROOT / "cases": "cases",
        real.crashed / "results.jsonl": "results with 6 verdicts",
        real.crashed / "findings.json": "1 finding",
        real.baseline: "a baseline with",
    } | dict.fromkeys(real.runs, "results with")
    answers = tensorproof("validate", *said).stdout.splitlines()
    for (path, words), answer in zip(said.items(), answers, strict=True):
        assert answer.startswith(f"{path}: valid, ") and words in answer


@pytest.mark.parametrize(("index", "path", "value", "words"), SPOILED_CASES + INCONSISTENT_CASES)
def test_a_spoiled_case_is_named_with_its_file_and_field(real, tmp_path, index, path, value, words):
    every = cases(real.suite)
    every[index] = spoiled(every[index], path, value)
    file = tmp_path / "spoiled.json"
    file.write_text(json.dumps({"format": 1, "cases": every}))
    message = refusal(file)
    assert message.startswith(f"{file}: case {index + 1} ({every[index]['id']}): ")
    assert words in message


@pytest.mark.parametrize(("index", "path", "value", "words"), SPOILED_RESULTS)
def test_spoiled_results_are_named_with_line_and_field(real, tmp_path, index, path, value, words):
    every = lines(real.crashed)
    every[index] = spoiled(every[index], path, value)
    file = tmp_path / "results.jsonl"
    file.write_text("".join(json.dumps(line) + "\n" for line in every))
    message = refusal(tmp_path)
    assert message.startswith(f"{file}: line {index + 1}: ") and words in message


def test_results_without_their_last_line_are_partial(real, tmp_path):
    file = tmp_path / "results.jsonl"
    file.write_bytes((real.crashed / file.name).read_bytes()[:-5])
    assert "partial results with 6 verdicts" in tensorproof("validate", file).stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "line 1, column 1: the text ends too soon"),
        ('{"format": 1, "cases": [\n{"id": NaN}]}', "line 2, column 8: JSON has no bare NaN"),
        ('{"format": 1, "format": 1, "cases": []}', "format: the key stands twice"),
        ('{"format": 2, "cases": [{}]}', "format 2 is unknown"),
        ('{"cases": []}', '"format" is missing'),
        ('{"format": 1}', '"cases" is missing'),
        ('{"format": 1, "cases": [7]}', "case 1: must be an object"),
        ('{"cases": ' + "[" * 101, "nested past the limit of 100"),
        ('{"known": [{"op": "add", "verdit": "crash"}]}', 'known[0]: unknown key "verdit"'),
        ('{"known": [{"reason": "all"}]}', "known[0]: would excuse every failure"),
        ('[{"op": "add", "mode": "fast"}]', '[0].mode: no mode "fast"'),
    ],
)
def test_a_fault_in_the_file_as_a_whole_is_named(tmp_path, content, words):
    file = tmp_path / "file.json"
    file.write_text(content)
    message = refusal(file)
    assert message.startswith(f"{file}: ") and words in message


def test_a_baseline_may_be_a_list_with_comments(tmp_path):
    file = tmp_path / "known.json"
    file.write_text('[\n// until the next release\n{"op": "add", "dtype": "half"}\n]')
    assert "a baseline with 1 item" in tensorproof("validate", file).stdout


def test_spoiled_findings_are_named_with_their_field(real, tmp_path):
    file = tmp_path / "findings.json"
    findings = json.loads((real.crashed / file.name).read_text())
    file.write_text(json.dumps(spoiled(findings, "0.cases", "one")))
    assert refusal(file).startswith(f"{file}: [0].cases: must be an integer")


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("files.0.digest", "0" * 16, "its digest is not the manifest's"),
        ("files.0.cases", 7, "holds 6 cases, but the manifest says 7"),
        ("files.0.path", "gone.json", "gone.json"),
        ("files.0.path", "../cases.json", 'files[0].path: "../cases.json" points outside'),
    ],
)
def test_a_suite_must_match_its_manifest(real, tmp_path, path, value, words):
    manifest = shutil.copytree(real.suite, tmp_path / "suite") / "manifest.json"
    manifest.write_text(json.dumps(spoiled(json.loads(manifest.read_text()), path, value)))
    message = refusal(manifest.parent)
    assert str(manifest.parent) in message and words in message


def test_a_bad_path_does_not_stop_the_others(real, tmp_path):
    done = tensorproof("validate", tmp_path / "absent", tmp_path, real.suite, status=2)
    absent, empty = done.stderr.splitlines()
    assert str(tmp_path / "absent") in absent and "no vector file" in empty
    assert done.stdout == f"{real.suite}: valid, 6 cases\n"
