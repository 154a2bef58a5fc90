"""Times a clean build, and the whole standard tier on ONNX Runtime, on two cores by the clock.

Given the path of a binary, it times only that run. Exits with status 1 if a target is missed.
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


def main(binary: Path | None) -> int:
    taken = {}
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        if binary is None:
            binary = Path(scratch, "tensorproof")
            taken["clean build"] = minutes("cmake", "-S", ROOT, "-B", scratch, "-G", "Ninja")
            taken["clean build"] += minutes("cmake", "--build", scratch, "--parallel", "2")
        # ONNX Runtime hangs on a few cases, and each costs the whole timeout.
        flags = ["--backend", "onnxruntime", "--jobs", "2", "--timeout", "10"]
        run = minutes(binary, "run", *flags, "--out", f"{scratch}/out", allowed=(0, 1))
        taken["standard tier on onnxruntime"] = run
    for name, time_taken in taken.items():
        print(f"{name}: {time_taken:.1f} min (target: under {MOST_MINUTES[name]})")
    return 0 if all(taken[name] < MOST_MINUTES[name] for name in taken) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
