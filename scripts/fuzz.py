"""Fuzzes the readers with libFuzzer, under ASan and UBSan. scripts/test builds the targets.

The seeds are made from the first cases of every operator. An input that fails is saved in --out,
and `FUZZ_TARGET=NAME build-sanitize/tensorproof-fuzz FILE` runs it again. Flags that this script
does not know go on to libFuzzer. Exits with status 1 if an input fails.
"""

import argparse
import base64
import json
import math
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BINARY = os.environ.get("TENSORPROOF", str(ROOT / "build" / "tensorproof"))
FUZZER = ROOT / "build-sanitize" / "tensorproof-fuzz"
LONGEST_CASE = 2500
CALL_FIELDS = ("dialect", "op", "opset", "mode", "inputs", "attrs", "n_outputs")

# A built-in backend of each kind of repro script, with one of its variants.
BACKENDS = {
    "onnx": [("onnxruntime", "static"), ("onnx-reference", "default")],
    "array-api": [("numpy", "strided"), ("jax", "jit")],
    "torch": [("torch", "strided"), ("torch-onnx", "dynamo-dynamic")],
    "paddle": [("paddle", "eager"), ("paddle", "static")],
}

Case = dict[str, Any]


def first_cases(folder: Path, count: int) -> Iterator[Case]:
    for dialect in BACKENDS:
        flags = ["--dialect", dialect, "--max-cases", str(count), "--out", str(folder)]
        subprocess.run([BINARY, "generate", *flags], stdout=subprocess.DEVNULL, check=True)
        for file in sorted(folder.glob(f"{dialect}/*.json")):
            cases = json.loads(file.read_bytes())["cases"]
            yield from (case for case in cases if len(json.dumps(case)) < LONGEST_CASE)


def hello(case: Case, backend: str) -> dict[str, Any]:
    return {"protocol": 1, "name": backend, "version": "1", "dialect": case["dialect"]} | {
        "modes": [case["mode"]],
        "api_version": "2023.12",
        "default_dtypes": {"integral": "int32"},
        "max_rank": 8,
    }


def answer(case: Case, fill: Callable[[str, int], dict[str, Any]]) -> list[Any]:
    """Outputs of the right dtypes and shapes. `fill` gives the elements of one."""
    if "bindings" in case["expect"]:
        shapes = case["expect"]["bindings"][-1]["shapes"]
        return [{"dtype": "float32", "shape": ["N", *shape[1:]]} for shape in shapes]
    return [
        {"dtype": y["dtype"], "shape": y["shape"]} | fill(y["dtype"], math.prod(y["shape"]))
        if isinstance(y, dict) and "shape" in y
        else y
        for y in case["expect"].get("outputs", [])
    ]


def as_bytes(dtype: str, count: int) -> dict[str, Any]:
    bits = int("".join(filter(str.isdigit, dtype.split("_")[0])) or 8)
    return {"base64": base64.b64encode(random.randbytes(count * math.ceil(bits / 8))).decode()}


def as_ones(dtype: str, count: int) -> dict[str, Any]:
    return {"data": [[1, 1] if dtype.startswith("complex") else 1] * count}


def reply_lines(case: Case) -> list[Any]:
    reply = {"seq": 1, "outputs": answer(case, as_bytes), "assumes": [{"ge": ["N", 1]}]}
    return [hello(case, "any"), case, reply]


def results_lines(case: Case) -> list[Any]:
    backend, variant = random.choice(BACKENDS[case["dialect"]])
    header = {"format": 1, "backend": hello(case, backend), "built_in": backend, "shard": "1/2"}
    row = {key: case[key] for key in ("id", "op", "mode", "level", "tags")}
    row |= {"dtype": case["id"].split("/")[2], "variant": variant, "ulp": 1.5}
    fault = {"verdict": "wrong-value", "got": answer(case, as_ones), "case": case}
    end = {"done": True, "seconds": 1, "baseline": {"fixed": ["a"], "lost": ["b"]}}
    return [header, row | fault, row | {"verdict": "pass", "tags": []}, end]


def baseline_lines(case: Case) -> list[Any]:
    dtype = case["id"].split("/")[2]
    listed = {"finding": "a", "variant": "b", "verdict": "wrong-value", "cases": [case["id"]]}
    by_hand = {"reason": "c", "op": case["op"], "dtype": [dtype], "mode": case["mode"], "tag": "d"}
    ran = {f"{case['op']} {dtype}": [case["id"], "b"]}
    return [{"format": 1, "tier": "smoke", "known": [listed, by_hand], "ran": ran}]


SEEDS: dict[str, Callable[[Case], list[Any]]] = {
    "vectors": lambda case: [{"format": 1, "cases": [case]}],
    "replies": reply_lines,
    "results": results_lines,
    "baselines": baseline_lines,
    "calls": lambda case: [[{key: case[key] for key in CALL_FIELDS if key in case}]],
}


def fuzz(target: str, cases: list[Case], out: Path, flags: list[str]) -> int:
    """Returns libFuzzer's exit status."""
    corpus = out / target
    corpus.mkdir(parents=True, exist_ok=True)
    random.seed(0)
    for number, case in enumerate(cases):
        lines = [json.dumps(line) + "\n" for line in SEEDS[target](case)]
        (corpus / f"seed-{number}").write_text("".join(lines))
    limits = ["-max_len=8192", "-timeout=60", "-malloc_limit_mb=1024", "-rss_limit_mb=4096"]
    # Few inputs are still read after more changes than this.
    command = [str(FUZZER), *limits, "-mutate_depth=3", f"-artifact_prefix={out}/{target}-"]
    environment = os.environ | {"FUZZ_TARGET": target, "UBSAN_OPTIONS": "print_stacktrace=1"}
    return subprocess.run([*command, *flags, corpus], env=environment, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("targets", nargs="*", metavar="NAME", help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--out", type=Path, default=ROOT / "out" / "fuzz", help="keeps the corpus")
    given, flags = parser.parse_known_args()
    if unknown := set(given.targets) - set(SEEDS):
        parser.error(f"no target {', '.join(sorted(unknown))}")
    cases = list(first_cases(given.out / "suite", 8))
    flags = [f"-max_total_time={given.seconds}", "-print_final_stats=1", *flags]
    return max(fuzz(name, cases, given.out, flags) != 0 for name in given.targets or SEEDS)


if __name__ == "__main__":
    sys.exit(main())
