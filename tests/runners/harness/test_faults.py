"""Adapters that misbehave cost one case each time, and leave nothing behind."""

import json
import os
import pty
import resource
import signal
import subprocess
import uuid
import venv
from xml.etree import ElementTree

import pytest
from support import (
    BINARY,
    adapter,
    call,
    capped,
    cases,
    lines,
    processes_with,
    rows,
    suite_of,
    tensor,
    tensorproof,
    wait_until,
)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """Sums of 1, 2, 3 and 4 elements, then an invalid one. The third is where faults strike."""
    sums = [call("add", tensor([1] * n), tensor([2])) for n in (1, 2, 3, 4)]
    invalid = call("add", tensor([1, 2]), tensor([1, 2, 3, 4]))
    return suite_of(tmp_path_factory.mktemp("faults"), *sums, invalid)


def command(suite, out, *fault):
    return ["run", "--adapter", adapter("faulty.py", *fault), "--suite", suite, "--out", out]


def verdicts(folder):
    return [row["verdict"] for row in rows(folder)]


@pytest.mark.parametrize(("fault", "verdict"), [("crash", "crash"), ("hang", "timeout")])
def test_a_crash_or_hang_costs_one_case_and_leaves_no_process(suite, tmp_path, fault, verdict):
    marker = uuid.uuid4().hex
    tensorproof(*command(suite, tmp_path, fault, marker), "--timeout", 3, status=1)
    assert verdicts(tmp_path) == ["pass", "pass", verdict, "pass", "pass"]
    assert "last words" in rows(tmp_path)[2]["message"]
    assert processes_with(marker) == []


@pytest.mark.parametrize(("thread", "starts"), [("", 1), ("yes", 3)])
def test_a_fork_spares_a_new_start_unless_a_thread_runs(suite, tmp_path, thread, starts):
    flags = ["--option", f"thread={thread}", "--suite", suite, "--max-cases", 4, "--out", tmp_path]
    tensorproof("run", "--adapter", adapter("forking.py", tmp_path / "starts"), *flags, status=1)
    assert verdicts(tmp_path) == ["pass", "pass", "crash", "pass"]
    assert "SIGABRT" in rows(tmp_path)[2]["message"]
    assert len((tmp_path / "starts").read_text()) == starts


def test_a_crash_that_does_not_repeat_names_the_cases_before_it(suite, tmp_path):
    tensorproof(*command(suite, tmp_path, "crash-when-tired"), status=1)
    crash = rows(tmp_path)[2]
    assert (crash["verdict"], crash["repeated"]) == ("crash", False)
    assert crash["preceded_by"] == [case["id"] for case in cases(suite)[:2]]


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        ("not-json", "adapter-error"),
        ("deep", "adapter-error"),
        ("wrong-seq", "adapter-error"),
        ("no-answer", "adapter-error"),
        ("two-answers", "adapter-error"),
        ("short-data", "adapter-error"),
        ("huge-shape", "adapter-error"),
        ("broken", "adapter-error"),
        ("changed-input", "changed-input"),
        ("extra-output", "wrong-shape"),
        ("impossible-shape", "wrong-shape"),
    ],
)
def test_a_bad_reply_costs_one_case(suite, tmp_path, fault, verdict):
    tensorproof(*command(suite, tmp_path, fault), status=1)
    assert verdicts(tmp_path) == ["pass", "pass", verdict, "pass", "pass"]


def test_a_backend_that_eats_memory_can_be_capped_and_costs_one_case(suite, tmp_path):
    tensorproof(*command(suite, tmp_path, "greedy"), "--memory-limit", 200, status=1)
    assert verdicts(tmp_path) == ["pass", "pass", "crash", "pass", "pass"]
    assert "--memory-limit of 200 MiB" in rows(tmp_path)[2]["message"]
    assert rows(tmp_path)[2]["repeated"]


def test_a_reply_past_the_limit_costs_one_case(suite, tmp_path):
    cap = capped(resource.RLIMIT_DATA, 900 << 20)
    tensorproof(*command(suite, tmp_path, "endless"), status=1, **cap)
    assert verdicts(tmp_path) == ["pass", "pass", "adapter-error", "pass", "pass"]
    assert "512 MiB" in rows(tmp_path)[2]["message"]


def test_rejecting_everything_earns_no_pass(suite, tmp_path):
    tensorproof(*command(suite, tmp_path, "rejected"), status=1)
    assert verdicts(tmp_path) == ["rejected-valid"] * 4 + ["unsupported"]


def test_a_backend_that_supports_nothing_was_not_tested(suite, tmp_path):
    done = tensorproof(*command(suite, tmp_path, "unsupported"), status=3)
    assert "every case was unsupported: not today" in done.stderr


def test_a_flood_of_output_harms_no_verdict_and_fills_no_disk(suite, tmp_path):
    done = tensorproof(*command(suite, tmp_path, "flood"))
    assert verdicts(tmp_path) == ["pass"] * 5
    assert 0 < (tmp_path / "adapter.log").stat().st_size <= 2**20
    assert "noise" not in done.stdout + done.stderr


def test_a_backends_text_stays_text_and_is_cut(suite, tmp_path):
    done = tensorproof(*command(suite, tmp_path, "hostile-text"), status=1)
    assert rows(tmp_path)[2]["message"].startswith("<b>&]]>")
    assert "<b>&]]>" in "".join(ElementTree.parse(tmp_path / "junit.xml").getroot().itertext())
    shown = tensorproof("show", rows(tmp_path)[2]["id"], "--results", tmp_path)
    assert "\x1b" not in done.stdout + shown.stdout
    assert max(file.stat().st_size for file in tmp_path.iterdir()) < 500_000


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("no-such-program", "not found"),
        ("true", "exited with status 0"),
        (adapter("faulty.py", "silent-start"), "no reply in 1 s"),
        ("""echo '{"protocol": 2}'""", "protocol"),
    ],
    ids=["missing", "ends", "silent", "later-protocol"],
)
def test_an_adapter_that_does_not_start_gives_status_3(tmp_path, program, cause):
    flags = ["--start-timeout", 1, "--out", tmp_path]
    assert cause in tensorproof("run", "--adapter", program, *flags, status=3).stderr


def test_a_missing_backend_says_how_to_install_it(tmp_path):
    venv.create(tmp_path / "bare")
    flags = ["--python", tmp_path / "bare/bin/python", "--out", tmp_path / "out"]
    done = tensorproof("run", "--backend", "onnxruntime", *flags, status=3)
    assert "bare/bin/python -m pip install onnxruntime" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_gives_a_partial_report(suite, tmp_path, stop):
    marker = uuid.uuid4().hex
    words = [BINARY, *command(suite, tmp_path, "hang", marker)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as run:
        log = tmp_path / "adapter.log"
        wait_until(lambda: log.exists() and "last words" in log.read_text())
        run.send_signal(stop)
        assert "Partial" in run.stdout.read()
    assert run.returncode == 128 + stop
    assert verdicts(tmp_path) == ["pass", "pass"]
    assert "done" not in lines(tmp_path)[-1]
    assert "partial" in (tmp_path / "summary.md").read_text()
    assert processes_with(marker) == []


def test_results_cut_in_a_line_still_make_a_report(suite, tmp_path):
    tensorproof(*command(suite, tmp_path, "broken"), status=1)
    results = tmp_path / "results.jsonl"
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:5])[:-20])
    assert "Partial" in tensorproof("report", tmp_path, "--out", tmp_path / "again").stdout
    assert len(json.loads((tmp_path / "again" / "findings.json").read_text())) == 1


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(suite, tmp_path):
    words = [*command(suite, tmp_path, "hang"), "--timeout", "1"]
    screen, terminal = pty.openpty()
    subprocess.run([BINARY, *words], stdout=subprocess.DEVNULL, stderr=terminal, check=False)
    os.close(terminal)
    assert b"[########............] 2/5 cases" in os.read(screen, 65536)
    os.close(screen)
    assert "\r" not in tensorproof(*words, status=1).stderr
