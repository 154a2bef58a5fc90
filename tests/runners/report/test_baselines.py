"""A baseline keeps a run green until something changes, either way."""

import json

import pytest
from support import call, cases, findings, mutant, rows, suite_of, tensor, tensorproof


class Project:
    """A suite on which the bug `skips-empty` fails four cases, and a baseline beside it."""

    def __init__(self, folder):
        calls = [call("add", tensor([1, 2]), tensor(3))]
        for dtype in ("float32", "int32"):
            row = tensor([[1, 2]], dtype)
            calls.append(call("concat", [row, row]))
            calls += [call("concat", [row, tensor([], dtype, [0, n])]) for n in (3, 4)]
        self.suite = suite_of(folder, *calls)
        self.out = folder / "out"
        self.baseline = folder / "baseline.json"

    def run(self, bug, *flags, status=0):
        files = ["--suite", self.suite, "--baseline", self.baseline, "--out", self.out]
        return tensorproof("run", "--adapter", mutant(bug), *files, *flags, status=status)

    def entries(self):
        return json.loads(self.baseline.read_text())["known"]

    def listed(self):
        return [case for entry in self.entries() for case in entry.get("cases", [])]

    def write(self, *entries):
        self.baseline.write_text(json.dumps({"known": entries}))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def recorded(project):
    project.run("skips-empty", "--update-baseline")
    return project


def test_known_failures_are_listed_by_finding_in_order_and_excused(recorded):
    failed = [row["id"] for row in rows(recorded.out) if row["verdict"] != "pass"]
    (entry,) = recorded.entries()
    assert entry["cases"] == sorted(failed)
    assert len(failed) == 4
    assert entry["finding"].startswith("concat accepts mismatched dims")
    recorded.run("skips-empty")
    assert [finding["known"] for finding in findings(recorded.out)] == [True]


def test_a_new_failure_fails_the_run(recorded):
    recorded.write(recorded.entries()[0] | {"cases": recorded.listed()[1:]})
    recorded.run("skips-empty", status=1)


def test_a_known_failure_that_now_passes_fails_the_run_until_it_is_removed(recorded):
    assert "now pass" in recorded.run("none", status=1).stdout
    recorded.run("none", "--update-baseline")
    assert recorded.entries() == []
    recorded.run("none")


def test_an_operator_that_no_longer_runs_fails_the_run(recorded):
    assert "add float32" in recorded.run("skips-empty", "--option", "without=add", status=1).stdout
    recorded.run("skips-empty", "--option", "without=add", "--update-baseline")
    recorded.run("skips-empty", "--option", "without=add")


def test_an_update_keeps_reasons_and_links_and_changes_nothing_else(recorded):
    words = {"reason": "Fixed in the next release; naïve check", "link": "https://example.org/1"}
    everything = recorded.listed()
    recorded.write(recorded.entries()[0] | words | {"cases": everything[1:]})
    recorded.run("skips-empty", "--update-baseline")
    (entry,) = recorded.entries()
    assert entry.items() >= (words | {"cases": everything}).items()
    before = recorded.baseline.read_bytes()
    recorded.run("skips-empty", "--update-baseline", "--jobs", 2)
    assert recorded.baseline.read_bytes() == before


def test_a_filtered_run_neither_judges_nor_erases_other_entries(recorded):
    recorded.run("none", "--op", "add")
    recorded.run("none", "--dtype", "int32", "--update-baseline")
    assert [case.split("/")[2] for case in recorded.listed()] == ["float32"] * 2


def test_shards_together_write_what_one_run_does(recorded):
    whole = recorded.listed()
    recorded.baseline.unlink()
    for shard in ("1/3", "2/3", "3/3"):
        recorded.run("skips-empty", "--shard", shard, "--update-baseline")
    assert sorted(recorded.listed()) == whole
    for shard in ("1/3", "2/3", "3/3"):
        recorded.run("skips-empty", "--shard", shard)


@pytest.mark.parametrize(
    ("pattern", "status"),
    [
        ({"op": "concat"}, 0),
        ({"dtype": ["f32", "INT32"], "verdict": "accepted-invalid"}, 0),
        ({"tag": "zero-size", "variant": "default"}, 0),
        ({"op": "concat", "dtype": "int32"}, 1),
        ({"op": "concat", "verdict": "crash"}, 1),
        ({"op": "concat", "variant": "another"}, 1),
        ({"op": "concat", "tag": "nan"}, 1),
    ],
)
def test_an_entry_by_hand_excuses_what_it_matches(project, pattern, status):
    project.write(pattern)
    project.run("skips-empty", status=status)


def test_an_entry_by_hand_is_stale_only_when_a_whole_run_shows_it(project):
    project.write({"op": "concat", "reason": "mine"})
    project.run("skips-empty", "--update-baseline")
    assert project.entries() == [{"op": "concat", "reason": "mine"}]
    project.run("none", "--dtype", "int32")
    project.run("none", status=1)


def test_comments_are_read_and_not_lost_in_an_update(project):
    project.baseline.write_bytes(b'\xef\xbb\xbf// ours\r\n{"known": [{"op": "concat"}]}\r\n')
    project.run("skips-empty")
    project.run("skips-empty", "--update-baseline")
    (copy,) = project.baseline.parent.glob("*.orig")
    assert b"// ours" in copy.read_bytes()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"opp": "concat"}, '"op"'),
        ({"op": "concat", "verdict": "crashed"}, '"crash"'),
        ({"op": ["add", "concta"]}, 'known[0].op: no operator "concta"'),
        ({"op": "Concat"}, 'it is "concat" there'),
        ({"dtype": "flaot32"}, '"float32"'),
        ({"reason": "all of it"}, "would excuse every failure"),
    ],
)
def test_a_faulty_baseline_is_refused_and_left_alone(project, entry, cause):
    project.write(entry)
    message = project.run("skips-empty", "--update-baseline", status=2).stderr
    assert "baseline.json" in message
    assert cause in message
    assert project.entries() == [entry]


@pytest.mark.parametrize(
    "typed",
    [
        '{"format": 1.0, "known": [{"op": "concat", "dtype": ["Float32", "INT32"]}]}',
        '[{"op": "concat", "dtype": ["f32", "torch.int32"]}] // a bare list',
    ],
)
def test_a_baseline_as_typed_excuses_what_the_clean_one_does(project, typed):
    project.baseline.write_text(typed)
    project.run("skips-empty")
    assert sum(row.get("known", False) for row in rows(project.out)) == 4


def test_an_entry_may_name_an_operator_that_only_the_suite_has(project):
    own = cases(project.suite)
    own[0] |= {"op": "mine", "id": "array-api/mine/float32/0"}
    project.suite = project.suite / "edited.json"
    project.suite.write_text(json.dumps({"format": 1, "cases": own}))
    project.write({"op": "mine"}, {"op": "concat"})
    project.run("skips-empty", "--op", "concat")


def test_an_update_keeps_the_files_permissions(recorded):
    recorded.baseline.chmod(0o640)
    recorded.run("none", "--update-baseline")
    assert (recorded.entries(), recorded.baseline.stat().st_mode & 0o777) == ([], 0o640)


def test_a_missing_baseline_is_not_taken_for_an_empty_one(project):
    assert "--update-baseline" in project.run("none", status=2).stderr
