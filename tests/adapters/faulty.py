"""A NumPy adapter with one fault in how it behaves. It uses no kit, so it can break any rule.

Most faults strike only a call whose first input has three elements, so that a test can see the
cases around it come out unharmed.
"""

import base64
import json
import os
import subprocess
import sys
import time

import numpy as np

FAULT, *ARGUMENTS = sys.argv[1:]
HELLO = {"protocol": 1, "name": "faulty", "version": "1", "dialect": "array-api"}


def say(line):
    sys.stdout.buffer.write(
        (line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n"
    )
    sys.stdout.flush()


def read(value):
    if not isinstance(value, dict):
        return value
    return np.frombuffer(base64.b64decode(value["base64"]), value["dtype"]).reshape(value["shape"])


def written(array):
    data = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.name, "shape": array.shape, "base64": data}


def answer(request):
    try:
        result = getattr(np, request["op"])(*map(read, request["inputs"]))
    except ValueError as error:
        return {"seq": request["seq"], "rejected": str(error)}
    return {"seq": request["seq"], "outputs": [written(result)]}


def leave_children():
    """One in the adapter's process group and one outside it, both holding its pipes."""
    for own_session in (False, True):
        sleeper = [sys.executable, "-c", "import time; time.sleep(600)", *ARGUMENTS]
        subprocess.Popen(sleeper, start_new_session=own_session)


def misbehave(reply):
    if FAULT in ("crash", "hang"):
        leave_children()
        print("last words", file=sys.stderr, flush=True)
        os.abort() if FAULT == "crash" else time.sleep(600)
    if FAULT == "greedy":
        hoard = []
        while len(hoard) < 100:
            hoard.append(b"x" * 10_000_000)
            time.sleep(0.005)
        return reply
    if FAULT == "endless":
        os.write(1, b"{")
        while True:
            os.write(1, b" " * 65536)
    if FAULT == "flood":
        os.write(2, b"\xff noise \x1b[31m" * 2_000_000)
        say(b"not a reply\n" * 100_000 + b"x" * 5_000_000)
        return reply
    output = reply["outputs"][0]
    return {
        "not-json": b"{this is not JSON",
        "deep": b'{"outputs":' + b"[" * 100_000,
        "wrong-seq": reply | {"seq": 999},
        "no-answer": {"seq": reply["seq"]},
        "two-answers": reply | {"rejected": "also"},
        "short-data": reply | {"outputs": [output | {"base64": "AAAA"}]},
        "huge-shape": reply | {"outputs": [output | {"shape": [2**40, 2**40]}]},
        "broken": {"seq": reply["seq"], "broken": "my own fault"},
        "changed-input": reply | {"changed_input": True},
        "impossible-shape": reply | {"outputs": [], "impossible_shape": [-1, 0]},
        "extra-output": reply | {"outputs": [output, output]},
        "hostile-text": b'{"seq": %d, "rejected": "<b>&]]>|`\\u0000\\u001b[2J %s"}'
        % (reply["seq"], b"x" * 3_000_000),
    }[FAULT]


def main():
    sys.stdin.readline()
    if FAULT == "silent-start":
        time.sleep(600)
    say(HELLO)
    for count, line in enumerate(sys.stdin):
        request = json.loads(line)
        if FAULT in ("rejected", "unsupported"):
            say({"seq": request["seq"], FAULT: "not today"})
        elif FAULT == "crash-when-tired" and count == 2:
            os.abort()
        elif FAULT != "crash-when-tired" and request["inputs"][0]["shape"] == [3]:
            say(misbehave(answer(request)))
        else:
            say(answer(request))


main()
