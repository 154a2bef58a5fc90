"""Input past a limit is refused by name, before it takes much memory."""

import cmath
import json
import resource

import pytest
from support import call, capped, cases, mutant, suite_of, tensor, tensorproof

# The timeout only keeps a broken check from hanging the tests.
SMALL = capped(resource.RLIMIT_AS, 256 << 20) | {"timeout": 120}
LARGE = capped(resource.RLIMIT_AS, 900 << 20) | {"timeout": 120}

ONE, ROW, COLUMN = tensor([1]), tensor([[1] * 4097]), tensor([[1]] * 4097)


def indices(*values):
    return tensor(list(values), "int64")


def empty(*shape):
    return tensor([], shape=list(shape))


def onnx(op, *inputs, **fields):
    return call(op, *inputs, dialect="onnx", **fields)


def refusal(folder, source, settings=SMALL):
    done = tensorproof("generate", "--from", source, "--out", folder / "out", status=2, **settings)
    assert not (folder / "out").exists()
    return done.stderr


@pytest.mark.parametrize(
    ("written", "limit"),
    [
        (call("abs", tensor([1], shape=[1] * 65)), "limit of 64"),
        (call("expand_dims", tensor([1], shape=[1] * 64), 0), "limit of 64"),
        (call("abs", tensor([1], shape=[2**24 + 1])), "2^24"),
        (call("abs", tensor([], shape=[2**32, 2**32])), "2^24"),
        (call("abs", empty(0, 2**40, 2**40)), "limit"),
        (call("add", ROW, COLUMN), "2^24"),
        (call("matmul", COLUMN, ROW), "2^24"),
        (call("matmul", empty(2**20, 0), empty(0, 2**20)), "2^24"),
        (call("sum", empty(0, 2**40), attrs={"axis": 0}), "2^24"),
        (call("broadcast_to", ONE, [2**62, 4]), "2^24"),
        (call("arange", 10**18, attrs={"dtype": "int64"}), "2^24"),
        (call("eye", 2**20, attrs={"dtype": "int8"}), "2^24"),
        (call("repeat", ONE, 2**40), "2^24"),
        (onnx("Tile", tensor([1, 2, 3, 4]), indices(2**62)), "limit"),
        (onnx("Pad", ONE, indices(2**63 - 1, 2**63 - 1)), "limit"),
        (onnx("Split", empty(0), n_outputs=2**31 - 1, opset=13), "limit"),
        (call("abs", {"dtype": "float32", "shape": list("ABCDEFG")}, mode="shape"), "limit of 6"),
    ],
    ids=lambda value: value["op"] if isinstance(value, dict) else "",
)
def test_a_call_past_a_limit(tmp_path, written, limit):
    (tmp_path / "mine.json").write_text(json.dumps([written]))
    assert limit in refusal(tmp_path, tmp_path / "mine.json")


@pytest.mark.parametrize("op", ["asin", "acos", "asinh", "acosh"])
def test_a_point_at_which_mpc_would_take_all_memory(tmp_path, op):
    points = [1.25 + 0.75j, 0.75 - 1.25j, -2.125 + 1.875j]
    given = tensor([[z.real, z.imag] for z in points], "complex128")
    (tmp_path / "mine.json").write_text(json.dumps([call(op, given)]))
    tensorproof("generate", "--from", tmp_path / "mine.json", "--out", tmp_path / "out", **SMALL)
    got = cases(tmp_path / "out")[0]["expect"]["outputs"][0]["data"]
    assert [complex(*z) for z in got] == pytest.approx(list(map(getattr(cmath, op), points)), 1e-14)


def test_an_invalid_call_has_a_control_though_its_nearest_repair_is_past_a_limit(tmp_path):
    clashing = call("add", tensor([[[1, 1]]] * 4097), tensor([[[1, 1, 1]] * 4097]))
    [case] = cases(suite_of(tmp_path, clashing))
    assert "error" in case["expect"]
    assert case["control"]["op"] == "add"


def test_a_list_of_too_many_elements(tmp_path):
    (tmp_path / "mine.json").write_text('[{"inputs": [{"data": [' + "0," * 2**24 + "0]}]}]")
    message = refusal(tmp_path, tmp_path / "mine.json", LARGE)
    assert "[0].inputs[0].data: the list is past the limit of 2^24" in message


def test_a_stream_without_an_end(tmp_path):
    assert "512 MiB" in refusal(tmp_path, "/dev/zero", LARGE)


def readers(path, out):
    """Each way in which a file of that kind is read."""
    run = ["run", "--adapter", mutant("none"), "--out", out]
    if path.name == "results.jsonl":
        return [["validate", path], ["report", path.parent, "--out", out]]
    if path.name == "manifest.json":
        return [["validate", path.parent], [*run, "--suite", path.parent]]
    return [
        ["validate", path],
        ["generate", "--from", path, "--out", out],
        [*run, "--suite", path],
        [*run, "--baseline", path],
    ]


@pytest.mark.parametrize("name", ["mine.json", "manifest.json", "results.jsonl"])
@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[" * 101 + "]" * 101, "limit of 100"),
        ('{"a":' * 1_000_000, "limit of 100"),
        ('{"cases": [{"strings": []}], "format": 2}', "format 2"),
        (None, "512 MiB"),
    ],
    ids=["deep", "deeper", "later-format", "large"],
)
def test_a_file_past_a_limit_or_of_a_later_format(tmp_path, name, content, words):
    with (tmp_path / name).open("w") as file:
        file.write(content + "\n") if content else file.truncate((512 << 20) + 1)
    cap = LARGE if name == "results.jsonl" else SMALL  # it is read line by line
    for command in readers(tmp_path / name, tmp_path / "out"):
        assert words in tensorproof(*command, status=2, **cap).stderr, command


@pytest.fixture
def suite(tmp_path):
    return suite_of(tmp_path, call("add", ONE, tensor([2])), call("add", ONE, ONE))


def refusals_of(suite):
    commands = readers(suite / "manifest.json", suite.parent / "out")
    commands.append(["export", "--format", "npz", "--suite", suite, "--out", suite.parent / "out"])
    return [tensorproof(*command, status=2).stderr for command in commands]


@pytest.mark.parametrize("way", ["parent", "absolute", "link"])
def test_a_manifest_cannot_point_outside_its_folder(suite, way):
    manifest = json.loads((suite / "manifest.json").read_text())
    entry = manifest["files"][0]
    outside = (suite / entry["path"]).rename(suite.parent / "outside.json")
    (suite / "link.json").symlink_to(outside)
    entry["path"] = {"parent": "../outside.json", "absolute": str(outside), "link": "link.json"}[
        way
    ]
    (suite / "manifest.json").write_text(json.dumps(manifest))
    assert all("outside the suite's folder" in message for message in refusals_of(suite))
    tensorproof("generate", "--from", suite.parent / "calls.json", "--out", suite, status=2)
    assert outside.exists()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content.replace("3.0", "4.0"),
        lambda content: content[: len(content) // 2],
        lambda content: content[: content.index(",\n")] + "\n]}\n",
    ],
    ids=["altered", "cut", "a-case-less"],
)
def test_an_altered_or_cut_vector_file_is_noticed(suite, spoil):
    (file,) = suite.glob("cases.*.json")
    file.write_text(spoil(file.read_text()))
    assert all(file.name in message and "cut" in message for message in refusals_of(suite))
