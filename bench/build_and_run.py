"""Times a clean build, and the whole standard tier on ONNX Runtime, on two cores by the clock.

Exits with status 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
MOST_MINUTES = {"clean build": 8, "standard tier on onnxruntime": 10}


def minutes(*command: str | Path, allowed: tuple[int, ...] = (0,)) -> float:
    start = time.monotonic()
    environment = os.environ | {"CCACHE_DISABLE": "1"}
    done = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False)
    if done.returncode not in allowed:
        sys.exit(f"{command[0]} exited with status {done.returncode}")
    return (time.monotonic() - start) / 60


def main() -> int:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        build = minutes("cmake", "-S", ROOT, "-B", scratch, "-G", "Ninja")
        build += minutes("cmake", "--build", scratch, "--parallel", "2")
        flags = ["--backend", "onnxruntime", "--jobs", "2", "--out", f"{scratch}/out"]
        run = minutes(f"{scratch}/tensorproof", "run", *flags, allowed=(0, 1))
    results = list(zip(MOST_MINUTES.items(), (build, run), strict=True))
    for (name, most), taken in results:
        print(f"{name}: {taken:.1f} min (target: under {most})")
    return 0 if all(taken < most for (_, most), taken in results) else 1


if __name__ == "__main__":
    sys.exit(main())
