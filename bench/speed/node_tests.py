"""ONNX's own node tests on ONNX Runtime, as ONNX's documentation sets them up for pytest."""

import onnx.backend.test
import onnxruntime.backend

_tests = onnx.backend.test.BackendTest(onnxruntime.backend, __name__).test_cases
OnnxBackendNodeModelTest = _tests["OnnxBackendNodeModelTest"]
