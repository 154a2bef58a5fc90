"""Holds tensorproof's speed and memory against their targets. Run it on an idle machine.

Times are CPU times, with start-up and child processes, unless they say otherwise. Exits with
status 1 if a target is missed.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from costs import BINARY, HERE, KIT, Cost, adapter, cost_of, count_cases, rows, tensorproof

FIVE = ("--op", "Add,Expand,Unsqueeze,Concat,LogSoftmax")

# ONNX Runtime spins for ever on a few cases, and each would cost the whole default timeout.
PATIENCE = ("--timeout", 1)
ORT = ("run", "--backend", "onnxruntime", *PATIENCE)


class Figure(NamedTuple):
    what: str
    value: float
    least: float = 0
    most: float = float("inf")

    def __str__(self) -> str:
        target = f"{self.least:,} or more" if self.least else f"at most {self.most:,}"
        return f"{'ok' if self.holds() else 'MISSED':7}{self.value:9,.2f}  ({target})  {self.what}"

    def holds(self) -> bool:
        return self.least <= self.value <= self.most


@cache
def five_operators(scratch: Path) -> tuple[Cost, Path]:
    return tensorproof(*ORT, *FIVE, "--out", scratch / "five"), scratch / "five"


def node_tests(scratch: Path) -> Iterator[Figure]:
    ours, results = five_operators(scratch)
    our_rate = sum(row["verdict"] != "unsupported" for row in rows(results)) / ours.cpu
    pytest = (sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider")
    theirs = cost_of(*pytest, HERE / "node_tests.py", output=scratch / "log")
    tally = (scratch / "log").read_text().splitlines()[-1]
    their_rate = sum(map(int, re.findall(r"(\d+) (?:passed|failed)", tally))) / theirs.cpu
    what = f"{our_rate:,.0f} verdicts a second, against {their_rate:,.0f} in ONNX's node tests"
    yield Figure(what, our_rate / their_rate, least=20)


def overhead(scratch: Path) -> Iterator[Figure]:
    for name, selection in (("five operators", FIVE), ("the smoke tier", ("--tier", "smoke"))):
        flags = (*selection, "--variant", "static", "--out", scratch / "static")
        calls = scratch / f"calls of {name}"
        tensorproof("run", "--adapter", adapter("replay.py", "record", calls), *PATIENCE, *flags)
        ours = tensorproof(*ORT, *flags).cpu
        loop = cost_of(sys.executable, HERE / "replay.py", "replay", calls, output=scratch / "log")
        bare = loop.cpu - float((scratch / "log").read_text())
        what = f"a run of {name} in {ours:.1f} s, against {bare:.1f} s for its calls in a bare loop"
        yield Figure(what, ours / bare, most=1.25)


def sweep(scratch: Path) -> Iterator[Figure]:
    flags = ("--dialect", "onnx", "--op", "Add", "--dtype", "float32", "--mode", "value")
    generate = (BINARY, "generate", *flags, "--jobs", 1, "--out", scratch / "sweep")
    cost_of(*generate)
    files = (scratch / "sweep" / "onnx").iterdir()
    cases = [case for file in files for case in json.loads(file.read_bytes())["cases"]]
    shapes, written = scratch / "shapes.json", scratch / "plain.json"
    shapes.write_text(json.dumps([[x["shape"] for x in case["inputs"]] for case in cases]))
    plain = (sys.executable, HERE / "plain_sweep.py", shapes, written)
    turns = [(cost_of(*generate).cpu, cost_of(*plain).cpu) for _ in range(9)]
    ours, theirs = (median(times) for times in zip(*turns, strict=True))
    tensorproof("validate", written)
    what = f"{len(cases):,} cases in {ours:.2f} s, against {theirs:.2f} s with NumPy and json"
    yield Figure(what, theirs / ours, least=3)


def jobs(scratch: Path) -> Iterator[Figure]:
    one, results = five_operators(scratch)
    two = tensorproof(*ORT, *FIVE, "--jobs", 2, "--out", scratch / "two")
    what = f"by the clock, {two.clock:.1f} s with two jobs, against {one.clock:.1f} s with one"
    yield Figure(what, one.clock / two.clock, least=1.7)
    first, second = (
        {(row["id"], row["variant"], row["verdict"]) for row in rows(folder)}
        for folder in (results, scratch / "two")
    )
    yield Figure("verdicts that differ between the two", len(first ^ second), most=0)


def crashes(scratch: Path) -> Iterator[Figure]:
    times, counts = [], []
    for one_in in (0, 560):
        flags = ("--variant", "static", *PATIENCE, "--out", scratch / "crashes")
        times.append(tensorproof("run", "--adapter", adapter("crashing.py", one_in), *flags))
        counts.append(sum(row["verdict"] == "crash" for row in rows(scratch / "crashes")))
    yield Figure(f"planted crashes, beside {counts[0]} of its own", counts[1] - counts[0], 500)
    what = f"the ONNX standard tier with them in {times[1].cpu:.0f} s, against {times[0].cpu:.0f} s"
    yield Figure(what, times[1].cpu / times[0].cpu, most=2)


def scaling(scratch: Path) -> Iterator[Figure]:
    """A tenth of a suite is one shard of it, so that both have the same kinds of case."""
    tenth, whole = (
        tensorproof("generate", "--dialect", "onnx", *FIVE, *shard, "--out", scratch / name)
        for name, shard in (("tenth", ("--shard", "1/10")), ("whole", ()))
    )
    more = count_cases(scratch / "whole") / count_cases(scratch / "tenth")
    yield Figure(f"generate, with {more:.1f} times the cases", whole.cpu / tenth.cpu, most=11)
    tenth = tensorproof(*ORT, *FIVE, "--shard", "1/10", "--out", scratch / "part")
    yield Figure("run, with the same", five_operators(scratch)[0].cpu / tenth.cpu, most=11)


def memory(scratch: Path) -> Iterator[Figure]:
    flags = ("--tier", "exhaustive", "--jobs", 2, "--out")
    cost = tensorproof("generate", "--dialect", "onnx", *flags, scratch / "all")
    yield Figure(f"MiB to generate {count_cases(scratch / 'all'):,} cases", cost.mib, most=256)
    cost = tensorproof("run", "--backend", "numpy", *flags, scratch / "numpy")
    count = sum(1 for _ in rows(scratch / "numpy"))
    yield Figure(f"MiB in the harness for {count:,} verdicts on NumPy", cost.mib, most=256)
    yield Figure("verdicts a second in that run", count / cost.cpu, least=3000)


def smoke(scratch: Path) -> Iterator[Figure]:
    for backend, flags in (("onnxruntime", PATIENCE), ("torch", ())):
        out = scratch / backend
        cost = tensorproof("run", "--backend", backend, "--tier", "smoke", *flags, "--out", out)
        what = f"seconds for the smoke tier on {backend}: {sum(1 for _ in rows(out)):,} verdicts"
        yield Figure(f"{what}, {cost.clock:.1f} s by the clock", cost.cpu, most=15)


BENCHMARKS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    measure.__name__.replace("_", "-"): measure
    for measure in (node_tests, overhead, sweep, jobs, crashes, scaling, memory, smoke)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}")
    # What the built-in adapters set for themselves, so that each rival has the same.
    os.environ.update(PYTHONPATH=str(KIT), OPENBLAS_NUM_THREADS="1", ORT_DISABLE_TELEMETRY="1")
    holds = True
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            for figure in BENCHMARKS[name](Path(scratch)):
                print(f"{name:11}{figure}", flush=True)
                holds = holds and figure.holds()
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
