"""A kill, a full disk or a second run harms nothing that was there, and neither does --out."""

import json
import random
import resource
import shutil
import subprocess
import time
import uuid

import pytest
from support import (
    BINARY,
    adapter,
    call,
    capped,
    cases,
    contents,
    findings,
    processes_with,
    rows,
    suite_of,
    tensor,
    tensorproof,
    wait_until,
)

GENERATE = ["generate", "--dialect", "onnx", "--op", "Add,Concat,Expand", "--max-cases", 400]
KILLS = 8


def start(*words):
    return subprocess.Popen([BINARY, *map(str, words)], stdout=subprocess.DEVNULL)


def killed_at_random(*words, before=lambda: None):
    """Runs the command whole to time it. Then yields after each of several runs that it kills."""
    before()
    began = time.monotonic()
    tensorproof(*words, status=(0, 1))
    whole, moments = time.monotonic() - began, random.Random(0)
    for _ in range(KILLS):
        before()
        with start(*words) as process:
            time.sleep(moments.uniform(0, whole))
            process.kill()
        yield


def on_a_full_disk(*words, room):
    """No file can grow past `room` bytes."""
    done = tensorproof(*words, status=2, **capped(resource.RLIMIT_FSIZE, room))
    assert "cannot write" in done.stderr


@pytest.fixture
def marker():
    return uuid.uuid4().hex


@pytest.fixture
def run(tmp_path, marker):
    """A run in which some hundred cases fail."""
    backend = adapter("mutants.py", "skips-empty", marker)
    return [
        "run",
        "--adapter",
        backend,
        "--op",
        "concat",
        "--dtype",
        "float32",
        "--mode",
        "value",
        "--out",
        tmp_path,
    ]


def test_a_killed_generate_leaves_the_old_suite_or_the_new(tmp_path):
    old, new, out = (tmp_path / name for name in ("old", "new", "out"))
    tensorproof(*GENERATE, "--seed", 1, "--out", old)
    tensorproof(*GENERATE, "--out", new)

    def put_old_back():
        tensorproof(*GENERATE, "--seed", 1, "--out", out)
        assert contents(out) == contents(old)

    either = [cases(old), cases(new)]
    for _ in killed_at_random(*GENERATE, "--out", out, before=put_old_back):
        assert cases(out) in either
    put_old_back()


def test_part_of_a_first_suite_is_not_taken_for_a_whole_one(tmp_path):
    with start("generate", "--dialect", "onnx", "--out", tmp_path) as process:
        wait_until(lambda: any(tmp_path.rglob("*.json")))
        process.kill()
    assert "did not finish" in tensorproof("validate", tmp_path, status=2).stderr


def test_files_of_a_generate_that_was_killed_while_it_moved_them_are_cleared(tmp_path):
    tensorproof(*GENERATE, "--seed", 1, "--out", tmp_path / "out")
    (tmp_path / "out/manifest.json").rename(tmp_path / "out/.tensorproof-handover")
    assert "did not finish" in tensorproof("validate", tmp_path / "out", status=2).stderr
    for folder in ("out", "fresh"):
        tensorproof(*GENERATE, "--out", tmp_path / folder)
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


def test_a_killed_run_leaves_results_for_a_report_and_no_adapter(run, tmp_path, marker):
    results, counts = tmp_path / "results.jsonl", set()
    for _ in killed_at_random(
        *run, "--max-cases", 1500, "--jobs", 2, before=lambda: results.unlink(missing_ok=True)
    ):
        wait_until(lambda: processes_with(marker) == [])
        if results.exists():
            tensorproof("report", tmp_path, "--out", tmp_path)
            counts.add(results.read_bytes().count(b"\n"))
    assert len(counts) > 1


def test_a_killed_update_leaves_the_old_baseline_or_the_new(run, tmp_path):
    baseline = tmp_path / "known.json"
    update = [*run, "--baseline", baseline, "--update-baseline"]
    tensorproof(*update, "--max-cases", 100)
    old = baseline.read_text()
    tensorproof(*update, "--max-cases", 400)
    new = baseline.read_text()
    assert old != new
    for _ in killed_at_random(*update, "--max-cases", 400, before=lambda: baseline.write_text(old)):
        assert baseline.read_text() in (old, new)


def test_a_full_disk_leaves_the_old_suite_as_it_was(tmp_path):
    tensorproof(*GENERATE, "--seed", 1, "--out", tmp_path)
    before = contents(tmp_path)
    largest = max(map(len, before.values()))
    for room in (0, largest // 2):
        on_a_full_disk(*GENERATE, "--out", tmp_path, room=room)
        assert contents(tmp_path) == before


def test_a_full_disk_leaves_whole_lines_of_results_and_the_old_baseline(run, tmp_path, marker):
    (tmp_path / "known.json").write_text("[]")
    on_a_full_disk(*run, "--baseline", tmp_path / "known.json", "--update-baseline", room=200_000)
    assert processes_with(marker) == []
    assert (tmp_path / "known.json").read_text() == "[]"
    assert len(rows(tmp_path)) > 100
    assert "Partial" in tensorproof("report", tmp_path, "--out", tmp_path / "again").stdout


def test_a_baseline_that_does_not_fit_leaves_the_old_one(run, tmp_path):
    old = json.dumps([{"op": "add", "reason": "long " * 400_000}])
    (tmp_path / "known.json").write_text(old)
    update = ["--baseline", tmp_path / "known.json", "--update-baseline"]
    on_a_full_disk(*run, "--max-cases", 20, *update, room=1_000_000)
    assert [path.read_text() for path in tmp_path.glob("known.json*")] == [old]


@pytest.mark.parametrize(
    "name",
    ["results.jsonl", "report.html", "junit.xml", "summary.md", "findings.json", "badge.svg"],
)
def test_a_run_does_not_replace_a_file_of_the_users(run, tmp_path, name):
    (tmp_path / name).write_text("my notes on tensorproof")
    assert f"{name}: is in the way" in tensorproof(*run, status=2).stderr
    assert contents(tmp_path) == {name: b"my notes on tensorproof"}


def test_a_second_run_replaces_only_what_the_first_wrote(run, tmp_path):
    (tmp_path / "adapter.log").write_text("mine")
    tensorproof(*run, "--max-cases", 100, status=1)
    assert (tmp_path / "adapter.log").read_text() == "mine"
    repro = tmp_path / findings(tmp_path)[0]["repro"]
    for folder in (tmp_path, repro.parent, repro):
        (folder / "mine.json").write_text("{}")
    for _ in range(2):
        tensorproof(*run, "--max-cases", 1, "--tag", "nan")
    assert len([name for name in contents(tmp_path) if name.endswith("mine.json")]) == 3
    assert list(contents(repro)) == ["mine.json"]


def test_shrink_does_not_replace_a_script_of_the_users(tmp_path):
    suite = suite_of(tmp_path, call("var", tensor([1.25, 77]), attrs={"correction": 2}))
    tensorproof("run", "--backend", "numpy", "--suite", suite, "--out", tmp_path, status=1)
    shrink = ["shrink", tmp_path, "--case", rows(tmp_path)[0]["id"], "--backend", "numpy"]
    for _ in range(2):
        tensorproof(*shrink, "--out", tmp_path / "small")
    (tmp_path / "small/repro.py").write_text("print('mine')")
    assert "in the way" in tensorproof(*shrink, "--out", tmp_path / "small", status=2).stderr
    assert (tmp_path / "small/repro.py").read_text() == "print('mine')"


def test_generate_does_not_replace_a_suite_that_another_program_wrote(tmp_path):
    tensorproof(*GENERATE, "--out", tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 1, "files": manifest["files"]}))
    before = contents(tmp_path)
    done = tensorproof(*GENERATE, "--seed", 1, "--out", tmp_path, status=2)
    assert "not written by tensorproof" in done.stderr
    assert contents(tmp_path) == before


def test_a_second_command_into_a_busy_folder_is_refused(tmp_path):
    suite = suite_of(tmp_path, *[call("add", tensor([1] * n), 1) for n in (1, 3)])
    out = tmp_path / "out"
    run = ["run", "--adapter", adapter("faulty.py", "hang"), "--suite", suite, "--out", out]
    with start(*run) as first:
        log = out / "adapter.log"
        wait_until(lambda: log.exists() and "last words" in log.read_text())
        before = contents(out)
        shutil.copytree(out, tmp_path / "copy")
        for second in (run, [*GENERATE, "--out", out], ["report", tmp_path / "copy", "--out", out]):
            assert "another tensorproof" in tensorproof(*second, status=2).stderr
        assert contents(out) == before
        first.terminate()
