"""What the end-to-end tests share: the binary, adapters to give it, and readers of its output."""

import json
import os
import resource
import shlex
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
BINARY = os.environ.get("TENSORPROOF", str(ROOT / "build" / "tensorproof"))
ORT_1_24 = str(ROOT / ".venv-ort-1.24" / "bin" / "python")


# Tests that read every case of a tier keep to these, which have every kind of expectation.
FIRST_OPERATORS = {
    "onnx": "Add,Concat,Expand,LogSoftmax,Unsqueeze",
    "array-api": "add,broadcast_arrays,broadcast_shapes,broadcast_to,concat,empty,empty_like,"
    "expand_dims",
    "torch": "Tensor.expand,add,broadcast_shapes,broadcast_tensors,broadcast_to,cat,empty,"
    "empty_like,log_softmax,unsqueeze",
    "paddle": "add,broadcast_shape,broadcast_tensors,broadcast_to,concat,empty,empty_like,expand,"
    "nn.functional.log_softmax,unsqueeze",
}


def tensorproof(*args, status=0, **settings):
    """Runs the binary, and checks its exit status against one value or several."""
    done = subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True, **settings)
    allowed = status if isinstance(status, tuple) else (status,)
    assert done.returncode in allowed, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def processes_with(marker):
    def has_marker(process):
        try:
            return marker.encode() in (process / "cmdline").read_bytes()
        except OSError:  # it has just ended
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if has_marker(process)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def capped(kind, most):
    """Settings for `tensorproof` that put it under a resource limit."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


def contents(folder):
    """Every file under the folder, hidden ones too."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def adapter(script, *args):
    """The --adapter command for a script in tests/adapters."""
    words = [sys.executable, ROOT / "tests" / "adapters" / script, *args]
    kit = shlex.quote(str(ROOT / "runners" / "python"))
    return f"PYTHONPATH={kit} {shlex.join(map(str, words))}"


def mutant(name):
    return adapter("mutants.py", name)


def lines(folder):
    with (Path(folder) / "results.jsonl").open() as results:
        return [json.loads(line) for line in results]


def rows(folder):
    return [line for line in lines(folder) if "verdict" in line]


def findings(folder):
    return json.loads((Path(folder) / "findings.json").read_text())


def cases(suite):
    manifest = json.loads((Path(suite) / "manifest.json").read_text())
    files = (json.loads((Path(suite) / file["path"]).read_text()) for file in manifest["files"])
    return [case for file in files for case in file["cases"]]


def tensor(data, dtype="float32", shape=None):
    """A tensor as a person types one."""
    return {"dtype": dtype, "data": data} | ({} if shape is None else {"shape": shape})


def call(op, *inputs, dialect="array-api", **fields):
    return {"dialect": dialect, "op": op, "inputs": list(inputs), **fields}


def suite_of(folder, *calls):
    """Has the reference complete the calls, and returns the suite's folder."""
    source = folder / "calls.json"
    source.write_text(json.dumps({"cases": list(calls)}))
    tensorproof("generate", "--from", source, "--out", folder / "suite")
    return folder / "suite"
