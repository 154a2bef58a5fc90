"""Where the text or a sound algorithm gives a second answer, it passes, and a third does not."""

import numpy as np
import pytest
from reference.arrays import Expected
from support import call, cases, suite_of, tensor

NAN, INF = float("nan"), float("inf")


def outputs(folder, op, *inputs, **fields):
    [case] = cases(suite_of(folder, call(op, *inputs, dialect="onnx", **fields)))
    return case["expect"]["outputs"]


def passes(output, values):
    got = np.array(values, output["dtype"]).reshape(output["shape"])
    return Expected(output).admits(got)


@pytest.mark.parametrize("op", ["MaxPool", "AveragePool", "LpPool"])
def test_a_pool_may_split_a_negative_padding(tmp_path, op):
    attrs = {"kernel_shape": [1], "strides": [3], "auto_pad": "SAME_UPPER"}
    [y] = outputs(tmp_path, op, tensor([[[1, 2, 3, 4, 5, 6]]]), attrs=attrs, opset=22)
    assert passes(y, [1, 4])
    assert passes(y, [2, 5])
    assert not passes(y, [3, 6])


def test_a_positive_number_may_round_to_either_zero_and_a_zero_may_not(tmp_path):
    [y] = outputs(tmp_path, "Round", tensor([0.25, 0, 1.5]))
    assert passes(y, [-0.0, 0, 2])
    assert not passes(y, [0, -0.0, 2])


def test_a_cosine_through_a_shifted_sine_is_only_imprecise(tmp_path):
    x = np.float32(1.5 * np.pi)
    [y] = outputs(tmp_path, "Cos", tensor([float(x)]))
    shifted = np.sin(np.nextafter(x + np.float32(np.pi / 2), np.float32(0)))
    loosely = y | {"tolerance": y["loose"]}
    assert not passes(y, [shifted])
    assert passes(loosely, [shifted])
    assert not passes(loosely, [1e-6])


def test_only_a_mask_makes_zeros_of_a_row_of_attention(tmp_path):
    queries = tensor([[[["-Infinity"], [1]]]])
    keys, values = tensor([[[[1], [2]]]]), tensor([[[[3], [3]]]])
    mask = tensor([[True, True], [False, False]], "bool")
    [y] = outputs(tmp_path, "Attention", queries, keys, values, mask, opset=23)
    assert passes(y, [NAN, 0])
    assert not passes(y, [NAN, NAN])


def test_an_infinite_mean_may_be_welfords_nan(tmp_path):
    x = tensor([["Infinity", 1], [1, 3]])
    _, mean = outputs(tmp_path, "LayerNormalization", x, tensor([1, 1]), opset=17, n_outputs=2)
    assert passes(mean, [INF, 2])
    assert passes(mean, [NAN, 2])
    assert not passes(mean, [INF, 3])


@pytest.mark.parametrize(("opset", "has_epsilon"), [(9, False), (13, True)])
def test_a_constant_lane_may_be_nan_where_the_text_has_no_epsilon(tmp_path, opset, has_epsilon):
    x = tensor([[2, 2], [1, 3]])
    [y] = outputs(tmp_path, "MeanVarianceNormalization", x, attrs={"axes": [1]}, opset=opset)
    assert passes(y, [0, 0, -1, 1])
    assert passes(y, [NAN, NAN, -1, 1]) != has_epsilon
    assert not passes(y, [0, 0, -2, 2])


def test_mean_variance_may_follow_its_formula_in_float16(tmp_path):
    x = np.array([[300, 100, -200, 50], [1, 2, 3, 5]], np.float16)
    operand = tensor(x.tolist(), "float16")
    [y] = outputs(tmp_path, "MeanVarianceNormalization", operand, attrs={"axes": [1]}, opset=13)
    with np.errstate(over="ignore"):
        mean = x.mean(1, keepdims=True)
        by_formula = (x - mean) / np.sqrt((x * x).mean(1, keepdims=True) - mean * mean)
    assert passes(y, by_formula)
    assert not passes(y, np.zeros_like(x))


def test_an_inverted_region_may_be_refused(tmp_path):
    image, index = tensor([[[[1, 2], [3, 4]]]]), tensor([0], "int64")
    calls = [
        call("RoiAlign", image, tensor([region]), index, dialect="onnx", opset=16)
        for region in ([2, 0, 0, 2], [0, 0, 2, 2])
    ]
    assert [case.get("may_refuse") for case in cases(suite_of(tmp_path, *calls))] == [True, None]


def test_a_weight_too_small_to_show_is_only_imprecise_in_attentions_gradient(tmp_path):
    queries, keys = tensor([[[[1]]]]), tensor([[[[1], [2]]]])
    inputs = [queries, keys, keys, tensor([[True, False]], "bool")]
    op = "nn.functional.scaled_dot_product_attention"
    given = call(op, *inputs, dialect="torch", mode="grad", cotangents=[queries])
    [case] = cases(suite_of(tmp_path, given))
    of_values = Expected(case["expect"]["outputs"][2])
    kinds = ("tolerance", "loose")
    assert not of_values.admits(np.float32([1, 1e-28]))
    assert of_values.admits(np.float32([1, 1e-28]), kinds)
    assert not of_values.admits(np.float32([1, 1e-6]), kinds)


def test_scaling_before_the_zero_point_is_subtracted_is_only_imprecise(tmp_path):
    x, scale, zero_point = np.float32([127, -41, 126]), np.float32(0.3732952), np.float32(125)
    operands = tensor([127, -41, 126], "int8"), tensor(float(scale)), tensor(125, "int8")
    [y] = outputs(tmp_path, "DequantizeLinear", *operands, opset=13)
    kinds = ("tolerance", "loose")
    assert passes(y, (x - zero_point) * scale)
    assert not passes(y, x * scale - zero_point * scale)
    assert Expected(y).admits(x * scale - zero_point * scale, kinds)
    assert not Expected(y).admits((x - zero_point - 0.001) * scale, kinds)


@pytest.mark.parametrize(("side", "answer"), [(2**16, "outputs"), (2**32, "unspecified")])
def test_an_empty_depth_is_split_only_into_blocks_that_int64_can_count(tmp_path, side, answer):
    x = {"dtype": "float32", "shape": [1, 0, 3, 0], "data": []}
    split = call("DepthToSpace", x, dialect="onnx", attrs={"blocksize": side}, opset=13)
    [case] = cases(suite_of(tmp_path, split))
    assert answer in case["expect"]


@pytest.mark.parametrize("op", ["remainder", "fmod"])
def test_torch_may_round_the_product_in_a_remainder(tmp_path, op):
    given = call(op, tensor([3.5, 1e20]), tensor([0.3, 3]), dialect="torch")
    [case] = cases(suite_of(tmp_path, given))
    [y] = case["expect"]["outputs"]
    a, b = np.float32([3.5, 1e20]), np.float32([0.3, 3])
    exact, by_formula = a % b, a - np.floor(a / b) * b
    assert (exact != by_formula).all()
    assert passes(y, exact)
    assert passes(y, [by_formula[0], exact[1]])
    assert passes(y, by_formula)
    assert not passes(y, [exact[0], 1.5])


def test_an_integer_beside_float16_may_stay_in_float32(tmp_path):
    given = call("mul", tensor([-29882], "int32"), tensor([-1.749], "float16"), dialect="torch")
    [case] = cases(suite_of(tmp_path, given))
    [y] = case["expect"]["outputs"]
    assert [passes(y, [x]) for x in (52224, 52256, 52288, 52320)] == [False, True, True, False]


def test_an_infinite_scale_of_a_quantized_product_is_not_judged(tmp_path):
    def quantized(scale):
        return [tensor([[1]], "uint8"), tensor(scale), tensor(0, "uint8")]

    inputs = [*quantized("Infinity"), *quantized(1), *quantized(1)[1:]]
    [case] = cases(suite_of(tmp_path, call("QLinearMatMul", *inputs, dialect="onnx")))
    assert case["level"] == "unspecified"


def test_paddles_wildcard_dim_and_32_bit_factor_are_not_held_against_it(tmp_path):
    nothing = tensor([], shape=[1, 0, 0, 0])
    wildcard, vast = cases(
        suite_of(
            tmp_path,
            call("nn.functional.layer_norm", tensor([[1, 2]]), [-1], dialect="paddle"),
            call("nn.functional.pixel_shuffle", nothing, 2**32 + 2, dialect="paddle"),
        )
    )
    assert wildcard["level"] == "unspecified"
    assert vast["may_refuse"]


def test_an_untouched_factor_may_be_divided_out_of_a_scatters_gradient(tmp_path):
    inputs = tensor([0.1, 2]), 0, tensor([1], "int64"), tensor([3]), "prod"
    fields = {"dialect": "torch", "mode": "grad", "cotangents": [tensor([12, 1])]}
    [case] = cases(suite_of(tmp_path, call("scatter_reduce", *inputs, **fields)))
    of_self, _ = case["expect"]["outputs"]
    assert passes(of_self, [11.999999, 3])
    assert not passes(of_self, [11.9999, 3])


def test_a_mean_that_divides_first_may_flush_a_subnormal_share(tmp_path):
    least = 2.0**-126
    [y] = outputs(tmp_path, "Mean", tensor([least, 1]), tensor([-least, -1]), opset=13)
    assert passes(y, [least / 2, 0])
    assert not passes(y, [2 * least, 0])
    assert not passes(y, [0, least / 2])


def test_an_exact_product_that_is_subnormal_may_be_flushed(tmp_path):
    least = 2.0**-126
    inputs = tensor([[[[least, -least]]]]), tensor([[[0.375]]]), tensor([[[0.625]]])
    [y] = outputs(tmp_path, "RotaryEmbedding", *inputs, opset=23)
    assert passes(y, [least, least / 4])
    assert passes(y, [0, 0])
    assert not passes(y, [4 * least, 0])


@pytest.mark.parametrize("op", ["Sum", "ReduceSum", "CumSum"])
def test_normal_terms_may_cancel_to_a_flushed_sum(tmp_path, op):
    least = 2.0**-126
    terms = [1.5 * least, -least, 4 * least]
    inputs = {
        "Sum": [tensor([x]) for x in terms],
        "ReduceSum": [tensor(terms)],
        "CumSum": [tensor(terms), tensor([0], "int64", [])],
    }
    [y] = outputs(tmp_path, op, *inputs[op], opset=14)
    before = [1.5 * least, 0] if op == "CumSum" else []
    assert passes(y, [*before, 4 * least])
    assert not passes(y, [*before, 3 * least])


@pytest.mark.parametrize(("zero_point", "level"), [(-3, "should"), (0, "must")])
def test_an_infinite_scale_may_be_applied_before_the_zero_point(tmp_path, zero_point, level):
    scale = tensor(["Infinity"], shape=[])
    inputs = tensor([-88], "int8"), scale, tensor([zero_point], "int8", [])
    [case] = cases(suite_of(tmp_path, call("DequantizeLinear", *inputs, dialect="onnx", opset=21)))
    assert case["level"] == level
    assert passes(case["expect"]["outputs"][0], [-INF])


@pytest.mark.parametrize(
    ("opset", "fmod", "divisor", "level"),
    [(10, 1, 0, "should"), (28, 1, 0, "should"), (10, 1, 2, "must"), (28, 0, 0, "must")],
)
def test_fmod_by_zero_is_only_advised_to_be_nan(tmp_path, opset, fmod, divisor, level):
    fields = {"dialect": "onnx", "opset": opset, "attrs": {"fmod": fmod}}
    [case] = cases(suite_of(tmp_path, call("Mod", tensor([7]), tensor([divisor]), **fields)))
    assert case["level"] == level


@pytest.mark.parametrize(("opset", "formula_passes"), [(13, False), (28, True)])
def test_mod_may_follow_its_formula_where_the_text_has_one(tmp_path, opset, formula_passes):
    [y] = outputs(tmp_path, "Mod", tensor([1e10]), tensor([3]), attrs={"fmod": 1}, opset=opset)
    assert passes(y, [1])
    assert passes(y, [0]) == formula_passes
    assert not passes(y, [2])


def test_an_arctangent_through_the_arcsine_is_only_imprecise(tmp_path):
    [y] = outputs(tmp_path, "Atan", tensor([1e-10]))
    loosely = y | {"tolerance": y["loose"]}
    assert not passes(y, [7.5e-8])
    assert passes(loosely, [7.5e-8])
    assert not passes(loosely, [1e-6])


def test_a_point_outside_the_image_may_be_clamped_on_every_axis(tmp_path):
    """Both points lie in the outer half of a row's last pixel. The first is below the image."""
    image, grid = tensor([[[[0, 0], [0, 16]]]]), tensor([[[[0.75, 1.5], [0.75, 0.5]]]])
    attrs = {"mode": "cubic", "padding_mode": "border"}
    [y] = outputs(tmp_path, "GridSample", image, grid, attrs=attrs, opset=20)
    assert passes(y, [17.6875, 17.6875])
    assert passes(y, [16, 17.6875])
    assert not passes(y, [16, 16])


def test_a_fast_tanh_is_only_imprecise_in_a_narrow_recurrent_layer_too(tmp_path):
    x, w, r = (tensor([[[value]]], "float16") for value in (2, 1, 0))
    y = outputs(tmp_path, "RNN", x, w, r, attrs={"hidden_size": 1}, opset=14)[0]
    loosely = y | {"tolerance": y["loose"]}
    assert not passes(y, [np.tanh(2) - 0.008])
    assert passes(loosely, [np.tanh(2) - 0.008])
    assert not passes(loosely, [np.tanh(1.5)])


def test_a_window_whose_cast_rounds_the_other_way_is_only_imprecise(tmp_path):
    size = tensor([300], "int64", [])
    [y] = outputs(tmp_path, "BlackmanWindow", size, attrs={"output_datatype": 16}, opset=17)
    window, kinds = Expected(y), ("tolerance", "loose")
    one_off, three_off = window.values.copy(), window.values.copy()
    one_off.view(np.uint16)[20:280] -= 1
    three_off.view(np.uint16)[20:280] -= 3
    assert not window.admits(one_off)
    assert window.admits(one_off, kinds)
    assert not window.admits(three_off, kinds)
