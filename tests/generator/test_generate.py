"""Tiers, filters and shards choose cases and never change one."""

import json

import pytest
from support import FIRST_OPERATORS, cases, contents, tensorproof


@pytest.fixture
def generate(tmp_path):
    def generated(*flags, dialect="onnx"):
        tensorproof("generate", "--dialect", dialect, *flags, "--out", tmp_path)
        return cases(tmp_path)

    return generated


@pytest.fixture(scope="module")
def unsqueeze(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unsqueeze")
    tensorproof("generate", "--dialect", "onnx", "--op", "Unsqueeze", "--out", folder)
    return cases(folder)


@pytest.mark.parametrize(("dialect", "jobs"), [("onnx", 1), ("torch", 5)])
def test_the_bytes_are_the_same_at_any_jobs(standard_suite, tmp_path, dialect, jobs):
    flags = ["--op", FIRST_OPERATORS[dialect], "--jobs", jobs]
    tensorproof("generate", "--dialect", dialect, *flags, "--out", tmp_path)
    assert contents(tmp_path) == contents(standard_suite(dialect))


def test_each_tier_holds_the_one_before(generate):
    smoke, standard, exhaustive = (
        generate("--op", "broadcast_shapes", "--tier", tier, dialect="torch")
        for tier in ("smoke", "standard", "exhaustive")
    )
    assert 20 <= len(smoke) <= 250
    assert standard[: len(smoke)] == smoke
    assert exhaustive[: len(standard)] == standard
    pairs = {json.dumps(case["inputs"]) for case in exhaustive if is_small_pair(case["inputs"], 4)}
    assert len(pairs) == 341**2


def test_the_exhaustive_tier_plants_an_edge_that_has_no_negative(generate):
    planted = generate("--op", "ArgMax", "--tier", "exhaustive", "--dtype", "uint8")
    assert any(case["inputs"][0].get("data", []).count(129) == 67 for case in planted)


def is_small_pair(shapes, rank):
    small = [len(shape) <= rank and all(d in range(4) for d in shape) for shape in shapes]
    return small == [True, True]


def test_another_seed_gives_other_values(generate):
    ids = [
        {case["id"] for case in generate("--op", "Add", "--max-cases", 200, "--seed", s)}
        for s in (0, 1)
    ]
    assert len(ids[1] - ids[0]) > 50


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        (["--dtype", "int8,bool"], lambda case: case["id"].split("/")[2] in ("int8", "bool")),
        (["--mode", "shape"], lambda case: case["mode"] == "shape"),
        (["--tag", "nan", "--tag", "rank-0"], lambda case: {"nan", "rank-0"} & set(case["tags"])),
        (["--opset", 12], lambda case: case["opset"] <= 12),
        (
            ["--opset", 11, "--tag", "zero-size"],
            lambda case: case["opset"] == 11 and "zero-size" in case["tags"],
        ),
    ],
)
def test_a_filter_only_leaves_cases_out(generate, unsqueeze, flags, wanted):
    assert generate("--op", "Unsqueeze", *flags) == [case for case in unsqueeze if wanted(case)]


def test_cases_can_be_asked_for_by_id(generate, unsqueeze):
    assert (
        generate("--case", f"{unsqueeze[700]['id']},{unsqueeze[5]['id']}") == unsqueeze[5:701:695]
    )


def test_shards_divide_what_max_cases_leaves(generate, unsqueeze):
    flags = ["--op", "Unsqueeze", "--max-cases", 90, "--shard"]
    shards = [generate(*flags, f"{i}/3") for i in (1, 2, 3)]
    assert all(shards)
    together = [case["id"] for shard in shards for case in shard]
    assert sorted(together) == sorted(case["id"] for case in unsqueeze[:90])


def test_shards_keep_the_cases_and_their_order_in_every_mode(generate):
    whole = generate("--op", "unsqueeze", dialect="torch")
    shards = [generate("--op", "unsqueeze", "--shard", f"{i}/2", dialect="torch") for i in (1, 2)]
    first = {case["id"] for case in shards[0]}
    assert shards[0] == [case for case in whole if case["id"] in first]
    assert shards[1] == [case for case in whole if case["id"] not in first]


def test_an_empty_shard_is_fine(generate):
    flags = ["--op", "Add", "--max-cases", 1, "--shard"]
    assert sorted(len(generate(*flags, shard)) for shard in ("1/2", "2/2")) == [0, 1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--op", "cat"], '"Concat"'),
        (["--op", "LogSoftmax", "--dtype", "int8", "--mode", "grad"], "no case is selected"),
        (["--tier", "smok"], '"smoke"'),
        (["--shard", "0/2"], "--shard"),
        (["--max-case", "3"], "--max-cases"),
    ],
)
def test_bad_usage_names_the_cause_and_writes_nothing(tmp_path, flags, cause):
    done = tensorproof("generate", "--dialect", "onnx", *flags, "--out", tmp_path / "x", status=2)
    assert cause in done.stderr
    assert not (tmp_path / "x").exists()


def test_a_new_suite_replaces_the_old_and_spares_other_files(generate, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    generate("--tier", "smoke", "--op", "Add,Concat")
    generate("--tier", "smoke", "--op", "Add")
    assert len(contents(tmp_path)) == 3
    assert (tmp_path / "notes.json").exists()
