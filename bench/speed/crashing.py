"""`crashing.py N`: the onnxruntime adapter, which aborts on one call in N, or on none for 0."""

import os
import resource
import sys
import zlib
from dataclasses import replace
from typing import Any

from tensorproof import Adapter, Call, serve
from tensorproof.adapters import keep_to_one_quiet_thread


def start() -> Adapter:
    from tensorproof.adapters import onnxruntime

    sound, one_in = onnxruntime.start(), int(sys.argv[1])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def run(call: Call) -> Any:
        # By content, so that the crash repeats when the harness tries the call again.
        arrays = [x.tobytes() + bytes(x.ndim) for x in call.inputs if x is not None]
        checksum = zlib.crc32(b"".join([call.op.encode(), *arrays]))
        if one_in and any(arrays) and checksum % one_in == 0:
            os.abort()
        return sound.run(call)

    return replace(sound, run=run)


keep_to_one_quiet_thread()
serve(start)
