"""The calls that the onnxruntime adapter makes in its static variant, with nothing around them.

`replay.py record FILE` is that adapter, and saves each model with its feeds once it has returned.
`replay.py replay FILE` loads and runs them again, and prints the seconds that reading FILE took.
"""

import gc
import pickle
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnxruntime as ort

from tensorproof import Adapter, Call, serve
from tensorproof.adapters import onnxruntime as built_in
from tensorproof.adapters.ort_providers import FATAL_ONLY, Provider

FILE = Path(sys.argv[2])


def start() -> Adapter:
    adapter = built_in.start()

    def run(call: Call) -> Any:
        try:
            return adapter.run(call)
        finally:
            with FILE.open("ab") as file:
                pickle.dump(built_in.model_and_feeds(call), file)

    return replace(adapter, run=run)


def replay() -> None:
    began = time.process_time()
    calls = []
    with FILE.open("rb") as file:
        while file.peek(1):
            calls.append(pickle.load(file))
    gc.freeze()
    print(time.process_time() - began, flush=True)
    ort.set_default_logger_severity(FATAL_ONLY)
    load: Any = built_in.loaders(Provider())["static"]
    for model, feeds in calls:
        with suppress(Exception):
            runner = load(model)
            if not isinstance(runner, Exception):
                runner(built_in.to_ort(feeds))


if sys.argv[1] == "record":
    serve(start)
else:
    replay()
