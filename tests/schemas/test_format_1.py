"""Files that release 0.1.0 wrote open whole. Never rewrite `format-1`; add a folder beside it."""

import json
import shutil
from collections import Counter
from pathlib import Path

from support import cases, findings, mutant, rows, tensorproof

KEPT = Path(__file__).with_name("format-1")
SUITE, RESULTS, BASELINE = KEPT / "suite", KEPT / "results.jsonl", KEPT / "baseline.json"


def run(bug, out, *flags, status):
    words = ["run", "--adapter", mutant(bug), "--suite", SUITE, "--out", out, *flags]
    return tensorproof(*words, status=status)


def test_each_is_valid_and_whole():
    said = tensorproof("validate", SUITE, RESULTS, BASELINE).stdout
    assert f"valid, {len(cases(SUITE))} cases" in said
    assert f"valid, results with {len(rows(KEPT))} verdicts" in said
    assert f"valid, a baseline with {len(json.loads(BASELINE.read_text())['known'])} items" in said


def test_the_suite_gets_the_verdicts_that_it_got(tmp_path):
    run("max-dim", tmp_path, status=1)
    for kept, new in zip(rows(KEPT), rows(tmp_path), strict=True):
        assert [new.get(key) for key in ("id", "verdict", "case")] == [
            kept.get(key) for key in ("id", "verdict", "case")
        ]


def test_every_case_can_be_shown():
    for case in cases(SUITE):
        assert case["op"] in tensorproof("show", case["id"], "--suite", SUITE).stdout


def test_the_results_make_a_report_of_every_fault(tmp_path):
    tensorproof("report", KEPT, "--check", "--out", tmp_path, status=1)
    reported = Counter()
    for finding in findings(tmp_path):
        reported[finding["op"], finding["verdict"]] += finding["cases"]
    assert reported == Counter((row["op"], row["verdict"]) for row in rows(KEPT) if "case" in row)
    assert reported.total() == 3


def test_the_baseline_excuses_its_failures_and_an_update_keeps_all_of_it(tmp_path):
    flags = ["--baseline", shutil.copy(BASELINE, tmp_path)]
    run("none", tmp_path, *flags, status=1)
    run("max-dim", tmp_path, *flags, status=0)
    run("max-dim", tmp_path, *flags, "--update-baseline", status=0)
    kept, updated = (json.loads(x.read_text()) for x in (BASELINE, tmp_path / BASELINE.name))
    for entry in kept["known"] + updated["known"]:
        entry.pop("finding", None)  # a title, which a later release may word otherwise
    assert (updated["known"], updated["ran"]) == (kept["known"], kept["ran"])
