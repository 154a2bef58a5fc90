import numpy as np
import onnx
import pytest

from tensorproof import Call, TensorType
from tensorproof.onnx_model import ELEMENT_TYPES, from_raw_data, one_node_model, raw_data


def parsed(operands, attrs=None, **fields):
    call = Call("Op", (), attrs or {}, **({"opset": 13} | fields))
    return onnx.load_model_from_string(one_node_model(call, operands))


@pytest.mark.parametrize(
    "value",
    [0, -(2**63), 2**63 - 1, 0.5, "é", (1, -300), (0.25, -1.0), ("a", ""), np.eye(2, dtype="int8")],
)
def test_attribute_is_the_one_onnx_makes(value):
    is_array = isinstance(value, np.ndarray)
    expected = onnx.helper.make_attribute(
        "a", onnx.numpy_helper.from_array(value) if is_array else value
    )
    assert list(parsed([], {"a": value}).graph.node[0].attribute) == [expected]


def test_empty_list_holds_integers():
    assert parsed([], {"axes": ()}).graph.node[0].attribute[0].type == onnx.AttributeProto.INTS


@pytest.mark.parametrize("dtype", ELEMENT_TYPES)
def test_initializer_keeps_dtype_shape_and_bytes(dtype):
    array = np.arange(1, 201).reshape(2, 100).astype(dtype)
    read = onnx.numpy_helper.to_array(parsed([array]).graph.initializer[0])
    assert (read.dtype, read.shape, read.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize("dtype", ["int4", "uint2", "float4_e2m1fn", "float6_e3m2fn", "int8"])
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 3), (7,)])
def test_elements_share_bytes_as_onnx_packs_them(dtype, shape):
    array = np.resize([1, -2, 3, -1, 0], shape).astype(dtype)
    assert raw_data(array) == onnx.numpy_helper.from_array(array).raw_data
    back = from_raw_data(raw_data(array), ELEMENT_TYPES[dtype], shape)
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, shape, array.tobytes())


def test_inputs_are_typed_and_outputs_are_not():
    fed = TensorType(np.dtype("float32"), (0, "N", None, {"sub": ["N", 1]}))
    graph = parsed([None, fed], n_outputs=2).graph
    assert graph.node[0].input == ["", "x1"]
    assert list(graph.input) == [onnx.helper.make_tensor_value_info("x1", 1, [0, "N", None, None])]
    assert list(graph.output) == [onnx.ValueInfoProto(name="y0"), onnx.ValueInfoProto(name="y1")]


@pytest.mark.parametrize("opset", range(9, onnx.defs.onnx_opset_version() + 1))
def test_ir_version_is_the_first_that_has_the_opset(opset):
    model = parsed([], opset=opset)
    assert model.opset_import[0].version == opset
    assert model.ir_version == onnx.helper.find_min_ir_version_for(model.opset_import)
