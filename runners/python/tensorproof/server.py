"""The adapter's side of the protocol."""

import gc
import inspect
import json
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tensorproof.adapter import PROTOCOL, Adapter, Start
from tensorproof.channel import claim_channel
from tensorproof.outcomes import ImpossibleShape, Rejected, Unsupported, describe, plain_text
from tensorproof.spare import can_fork, requests_in_forks

_to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode

_ELSEWHERE = {
    "module": ". To test a module by name, use --backend array-api or --backend onnx-backend",
    "device": ". Backends torch, jax, paddle and onnx-backend take it; onnxruntime takes provider",
    "provider": ". It goes with --backend onnxruntime",
}


def serve(start: Start) -> None:
    """Answers the harness on stdin and stdout until the input ends.

    `start` returns the `Adapter`. Import the backend inside it: by then its prints go to stderr,
    and a failure to load is reported to the harness.
    """
    serve_lazily(lambda: start)


def serve_lazily(load: Callable[[], Start]) -> None:
    """Like `serve`, for a `start` whose module imports the backend."""
    channel = claim_channel()
    hello = channel.requests.readline()
    if not hello:
        return
    try:
        adapter, answer = _start(load, json.loads(hello))
        greeting = _to_json(adapter.hello())
    except Exception as error:
        channel.write_line(_to_json({"broken": plain_text(describe(error))}))
        raise SystemExit(1) from error
    gc.freeze()  # or each collection would walk the backend's modules, and copy them in a fork
    channel.write_line(greeting)
    requests = (
        requests_in_forks(channel)
        if adapter.forks and can_fork()
        else (json.loads(line.decode()) for line in channel.requests)
    )
    for request in requests:
        channel.write_line(answer(request))


def _start(
    load: Callable[[], Start], hello: dict[str, Any]
) -> tuple[Adapter, Callable[[dict[str, Any]], str]]:
    """Loads the backend. Returns its adapter, and the function that answers a request."""
    if hello.get("protocol") != PROTOCOL:
        raise ValueError(f"this adapter speaks protocol {PROTOCOL}, not {hello.get('protocol')}")
    from tensorproof import wire  # needs NumPy, whose absence is reported like a backend's

    adapter = _call_with_options(load(), hello.get("options", {}))
    if adapter.forks:
        # Loading it can take a second, which each fork would otherwise pay on a case's clock.
        with suppress(ImportError):
            import ml_dtypes  # noqa: F401
    # Cases overflow and divide by zero on purpose. Set last, as backends add filters on import.
    warnings.simplefilter("ignore")

    def outputs(request: dict[str, Any]) -> dict[str, Any]:
        call = wire.decode_call(request)
        if call.variant not in adapter.variants or call.mode not in adapter.modes:
            raise Unsupported(f"no variant {call.variant} in mode {call.mode}")
        return wire.encode_result(call, adapter.run(call))

    def answer(request: dict[str, Any]) -> str:
        seq = {"seq": request.get("seq")}
        try:
            return _to_json(seq | outputs(request))
        except Exception as error:
            healthy = adapter.is_healthy is None or adapter.is_healthy()
            return _to_json(seq | _failure(error) | ({} if healthy else {"restart": True}))

    return adapter, answer


def _call_with_options(start: Start, options: dict[str, Any]) -> Adapter:
    known = inspect.signature(start).parameters
    for name in options:
        if name not in known:
            options_here = f"options here: {', '.join(known) or 'none'}"
            raise ValueError(f'unknown option "{name}"; {options_here}{_ELSEWHERE.get(name, "")}')
    return start(**options)


def _failure(error: Exception) -> dict[str, Any]:
    if isinstance(error, ImpossibleShape):
        return {"outputs": [], "impossible_shape": error.shape}
    if isinstance(error, Rejected):
        return {"rejected": plain_text(str(error))}
    if isinstance(error, Unsupported):
        return {"unsupported": plain_text(str(error))} | ({"gap": error.gap} if error.gap else {})
    place = traceback.extract_tb(error.__traceback__)[-1]
    return {"broken": plain_text(f"{describe(error)} (in {place.name}, line {place.lineno})")}
