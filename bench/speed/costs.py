"""What a command costs, start-up and child processes included."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
KIT = ROOT / "runners" / "python"
BINARY = os.environ.get("TENSORPROOF", str(ROOT / "build" / "tensorproof"))


@dataclass(frozen=True)
class Cost:
    cpu: float
    clock: float
    mib: float
    """The peak of the command's own process, without its children."""


def cost_of(*command: object, output: Path = Path(os.devnull)) -> Cost:
    """Exit status 1 is fine: backends have bugs."""
    start, peak = time.monotonic(), 0
    with output.open("w") as file:
        process = subprocess.Popen([*map(str, command)], stdout=file)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
        time.sleep(0.05)
    _, ending, usage = ended
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode not in (0, 1):
        sys.exit(f"{shlex.join(map(str, command))} exited with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, peak / 1024)


def tensorproof(*arguments: object) -> Cost:
    return cost_of(BINARY, *arguments)


def adapter(script: str, *arguments: object) -> str:
    """The --adapter command for a script in this folder."""
    return shlex.join([sys.executable, str(HERE / script), *map(str, arguments)])


def rows(results: Path) -> Iterator[dict[str, Any]]:
    with (results / "results.jsonl").open("rb") as lines:
        yield from (row for row in map(json.loads, lines) if "verdict" in row)


def count_cases(suite: Path) -> int:
    return int(json.loads((suite / "manifest.json").read_bytes())["cases"])
