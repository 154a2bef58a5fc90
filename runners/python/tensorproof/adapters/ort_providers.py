"""ONNX Runtime's sessions on one execution provider, with every way back to the CPU closed."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import onnxruntime as ort

from tensorproof import Call, TensorType
from tensorproof.devices import read_tf32
from tensorproof.onnx_model import one_node_model

FATAL_ONLY = 4  # errors arrive as exceptions, and need not be logged as well

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@cache
def _session_options(optimised: bool, without_cpu: bool) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    if not optimised:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    if without_cpu:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    return options


@dataclass(frozen=True)
class Provider:
    name: str = _CPU
    tf32: bool = False

    @property
    def is_cpu(self) -> bool:
        return self.name == _CPU

    def in_version(self, version: str) -> str:
        return version if self.is_cpu else f"{version} on {self.name}" + " (TF32)" * self.tf32

    def new_session(self, model: bytes, *, optimised: bool = True, alone: bool = True) -> Any:
        """A session with one thread. Unless `alone`, the CPU takes what the provider does not."""
        strict = alone and not self.is_cpu
        settings: dict[str, Any] = {"enable_fallback": False}
        if strict:
            # Folding runs a node whose inputs are constants on the CPU, whatever the provider.
            settings["disabled_optimizers"] = {"ConstantFolding"}
        options = _session_options(optimised, strict)
        own = {"use_tf32": str(int(self.tf32))} if self.name == _CUDA else {}
        return ort.InferenceSession(model, options, [self.name], [own], **settings)

    def negate(self, *, alone: bool = True) -> list[str]:
        """Runs a model of one node, and returns the providers that its session had."""
        x = np.ones(1, np.float32)
        model = one_node_model(Call("Neg", (), {}, opset=13), [TensorType(x.dtype, x.shape)])
        session = self.new_session(model, alone=alone)
        session.run(None, {session.get_inputs()[0].name: x})
        return list(session.get_providers())


def open_provider(option: str, tf32: str) -> Provider:
    """The provider that `option` names, in full or as `cuda`, once it is seen to load."""
    available = ort.get_available_providers()
    spellings = (option.lower(), f"{option}ExecutionProvider".lower())
    names = [name for name in available if name.lower() in spellings]
    if not names:
        raise ValueError(
            f'--option provider: onnxruntime {ort.__version__} has no provider "{option}"; it has '
            f"{', '.join(available)}. Nothing was run, on the CPU or elsewhere"
        )
    provider = Provider(names[0], read_tf32(tf32))
    if provider.tf32 and provider.name != _CUDA:
        raise ValueError(f"--option tf32=on goes with --option provider={_CUDA}")
    # A provider whose libraries do not load is left out of the session with only a line in the log.
    if not provider.is_cpu and provider.name not in provider.negate(alone=False):
        raise ValueError(
            f"--option provider: {provider.name} failed to load; adapter.log has the reason. "
            "Nothing was run, on the CPU or elsewhere"
        )
    return provider
