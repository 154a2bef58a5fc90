"""The Paddle adapter, as a real process with the real package."""

import base64
import itertools
from pathlib import Path

import numpy as np
import pytest
from runners.python.adapter_process import array_of, built_in, counting, shapes, symbolic, tensor

from tensorproof.dims import evaluate

pytestmark = pytest.mark.heavy

running = pytest.mark.parametrize("variant", ["eager", "static"])
inferring = pytest.mark.parametrize("variant", ["static", "symbolic"])


@pytest.fixture(scope="module")
def paddle():
    with built_in("paddle") as process:
        yield process


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def test_greeting_names_the_dialect_modes_and_variants(paddle):
    assert paddle.hello["dialect"] == "paddle"
    assert paddle.hello["modes"] == ["value", "grad", "shape"]
    assert paddle.hello["variants"] == ["eager", "static", "symbolic"]


@running
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4)])
def test_every_declared_dtype_keeps_its_bits_and_shape(paddle, variant, shape):
    for dtype in paddle.hello["dtypes"]:
        size = np.prod(shape, dtype=int) * np.dtype(dtype).itemsize
        # As floats, these bytes hold subnormals and NaNs with payloads.
        pool = [0, 1] if dtype == "bool" else [0x00, 0x01, 0x7D, 0x7F, 0x80, 0xF1, 0xFF]
        data = np.random.default_rng(0).choice(pool, size).astype(np.uint8).tobytes()
        x = {"dtype": dtype, "shape": list(shape), "base64": base64.b64encode(data).decode()}
        reply = paddle.ask("expand", x, [1, *shape], variant=variant)
        assert reply == {"outputs": [x | {"shape": [1, *shape]}]}


@running
def test_lists_keywords_and_dotted_names_reach_the_operator(paddle, variant):
    parts = [counting(2, 1), counting(2, 2)]
    reply = paddle.ask("concat", parts, attrs={"axis": -1}, variant=variant)
    assert reply == {"outputs": [tensor([[1, 1, 2], [2, 3, 4]])]}

    attrs = {"dtype": {"dtype": "float64"}}
    reply = paddle.ask("nn.functional.log_softmax", tensor(3), attrs=attrs, variant=variant)
    assert reply == {"outputs": [tensor(0, "float64")]}

    assert shapes(paddle.ask("Tensor.unsqueeze", counting(2), 0, variant=variant)) == [[1, 2]]


@running
def test_a_list_of_tensors_is_several_outputs_and_a_shape_is_one(paddle, variant):
    reply = paddle.ask("broadcast_tensors", [tensor(5), counting(2)], variant=variant)
    assert reply == {"outputs": [tensor([5, 5]), tensor([1, 2])]}
    assert paddle.ask("broadcast_shape", [2, 1], [3], variant=variant) == {"outputs": [[2, 3]]}


@running
def test_a_call_may_have_no_tensor_input(paddle, variant):
    (output,) = paddle.ask("empty", [2, 0], {"dtype": "bfloat16"}, variant=variant)["outputs"]
    assert (output["dtype"], output["shape"]) == ("bfloat16", [2, 0])


@running
def test_an_invalid_call_is_rejected_in_paddles_words_alone(paddle, variant):
    message = paddle.ask("expand", counting(2), [3], variant=variant)["rejected"]
    assert "non-singleton dimension" in message
    assert "tensorproof" not in message


def test_a_dtype_that_python_code_turns_away_is_unsupported(paddle):
    x = counting(2, 2, dtype="int32")
    assert "int32" in paddle.ask("mm", x, x, variant="static")["unsupported"]


def test_each_operator_runs_in_a_process_of_its_own(paddle):
    def worker_after(op):
        assert shapes(paddle.ask(op, counting(2), variant="eager")) == [[2]]
        (worker,) = children_of(paddle.process.pid)
        return worker

    assert worker_after("abs") == worker_after("abs") != worker_after("neg")


@running
def test_a_missing_kernel_is_unsupported(paddle, variant):
    x = counting(2, dtype="float16")
    assert "float16" in paddle.ask("add", x, x, variant=variant)["unsupported"]


@pytest.mark.parametrize(("op", "dtype"), [("unsqueeze", "float16"), ("add", "bfloat16")])
def test_a_kernel_found_missing_only_by_the_executor_is_no_rejection(paddle, op, dtype):
    x = counting(2, dtype=dtype)
    reply = paddle.ask(op, x, x if op == "add" else 0, variant="static")
    # Whether oneDNN runs bfloat16 depends on the processor.
    assert set(reply) in ({"unsupported"}, {"outputs"})


def test_a_layer_norm_that_onednn_says_it_lacks_is_unsupported(paddle):
    x = counting(1, 2, 2, dtype="bfloat16")
    assert "unsupported" in paddle.ask("nn.functional.layer_norm", x, [2, 2], variant="static")
    assert "rejected" in paddle.ask("nn.functional.layer_norm", x, [3, 2], variant="static")


@running
@pytest.mark.parametrize("dtype", ["uint16", "uint64", "int4"])
def test_a_dtype_that_paddle_lacks_is_unsupported(paddle, variant, dtype):
    assert "unsupported" in paddle.ask("unsqueeze", counting(2, dtype=dtype), 0, variant=variant)
    assert "unsupported" in paddle.ask("empty", [2], {"dtype": dtype}, variant=variant)


def test_a_write_to_an_input_is_reported(paddle):
    assert paddle.ask("Tensor.add_", counting(2), counting(2), variant="eager")["changed_input"]
    assert "changed_input" not in paddle.ask("add", counting(2), counting(2), variant="eager")


@pytest.mark.parametrize(
    ("variant", "mode"), [("eager", "shape"), ("symbolic", "value"), ("symbolic", "grad")]
)
def test_a_variant_declines_the_modes_that_it_lacks(paddle, variant, mode):
    assert "unsupported" in paddle.ask("empty", [2], variant=variant, mode=mode)


@running
def test_each_output_has_its_own_cotangent(paddle, variant):
    inputs = [tensor(7), counting(2, 1), counting(3)]
    cotangents = [tensor(scale * array_of(counting(2, 3))) for scale in (1, 10, 100)]
    reply = paddle.ask(
        "broadcast_tensors", inputs, variant=variant, mode="grad", cotangents=cotangents
    )
    assert reply == {"outputs": [tensor(21), tensor([[60], [150]]), tensor([500, 700, 900])]}


@running
def test_an_output_without_a_cotangent_gives_no_gradient(paddle, variant):
    cotangents = [tensor([3, 4]), None]
    reply = paddle.ask(
        "topk", tensor([5, 1, 9]), 2, variant=variant, mode="grad", cotangents=cotangents
    )
    assert reply == {"outputs": [tensor([4, 0, 3])]}


@running
def test_a_call_with_no_floating_output_has_a_gradient_of_zeros(paddle, variant):
    inputs = [tensor([5, 1]), {"dtype": "int32"}]
    reply = paddle.ask("cast", *inputs, variant=variant, mode="grad", cotangents=[None])
    assert reply == {"outputs": [tensor([0, 0])]}


@running
def test_only_floating_inputs_have_gradients(paddle, variant):
    inputs = counting(1, dtype="bfloat16"), tensor([1, 3], "int32")
    cotangents = [counting(1, 3, dtype="bfloat16")]
    reply = paddle.ask("expand", *inputs, variant=variant, mode="grad", cotangents=cotangents)
    assert reply == {"outputs": [tensor([6], "bfloat16")]}


@running
def test_an_input_returned_as_it_is_has_the_cotangent_as_gradient(paddle, variant):
    reply = paddle.ask(
        "expand", tensor(1), [], variant=variant, mode="grad", cotangents=[tensor(4)]
    )
    assert reply == {"outputs": [tensor(4)]}


def test_static_inference_leaves_symbols_unknown(paddle):
    inputs = [symbolic("N", 1, "M", dtype="int64"), symbolic({"sub": ["N", 1]}, 3, dtype="int64")]
    reply = paddle.ask("broadcast_tensors", inputs, variant="static", mode="shape")
    assert reply == {"outputs": [symbolic(None, None, 3, dtype="int64")] * 2}


def test_the_symbolic_pass_answers_in_the_callers_symbols(paddle):
    inputs = [symbolic("S1", "S0", "K", 0), symbolic("S1", "K", 1, 1)]
    reply = paddle.ask("broadcast_tensors", inputs, variant="symbolic", mode="shape")
    assert shapes(reply) == [["S1", {"broadcast": ["S0", "K"]}, "K", 0]] * 2


def test_symbols_that_the_pass_finds_equal_keep_a_callers_name(paddle):
    parts = [symbolic(1, "N"), symbolic(2, "M")]
    reply = paddle.ask("concat", parts, variant="symbolic", mode="shape")
    assert shapes(reply) in ([[3, "N"]], [[3, "M"]])


@pytest.mark.parametrize(
    "dim",
    [{"sub": ["N", 1]}, {"sub": ["N", "M"]}, {"floordiv": [{"mul": ["N", "M"]}, 2]}],
    ids=str,
)
def test_an_expression_passes_through_the_symbolic_pass(paddle, dim):
    reply = paddle.ask("unsqueeze", symbolic(dim), 0, variant="symbolic", mode="shape")
    ((_, inferred),) = shapes(reply)
    for n, m in itertools.product(range(4), repeat=2):
        assert evaluate(inferred, {"N": n, "M": m}) == evaluate(dim, {"N": n, "M": m})


def test_an_expression_that_the_pass_cannot_be_given_is_unsupported(paddle):
    x = symbolic({"mod": ["N", 2]})
    assert "unsupported" in paddle.ask("unsqueeze", x, 0, variant="symbolic", mode="shape")


def test_a_rank_that_hangs_on_a_symbol_is_unsupported_where_the_pass_says_so(paddle):
    def gathered(*dims):
        index = symbolic(*dims, dtype="int64")
        return paddle.ask("gather_nd", symbolic(4, 3), index, variant="symbolic", mode="shape")

    assert "unsupported" in gathered(2, "N")
    assert shapes(gathered("N", 1)) == [["N", 3]]


@inferring
def test_a_size_that_depends_on_data_is_unknown(paddle, variant):
    reply = paddle.ask("nonzero", symbolic("N"), variant=variant, mode="shape")
    assert reply == {"outputs": [symbolic(None, 1, dtype="int64")]}


@inferring
def test_inference_keeps_rank_0_and_the_dtype(paddle, variant):
    reply = paddle.ask("expand", symbolic(dtype="uint8"), [], variant=variant, mode="shape")
    assert reply == {"outputs": [symbolic(dtype="uint8")]}


def test_the_symbolic_pass_reads_a_constant_input(paddle):
    shape = tensor([2, -1], "int32", const=True)
    reply = paddle.ask("expand", symbolic("N"), shape, variant="symbolic", mode="shape")
    assert shapes(reply) == [[2, "N"]]


@inferring
def test_inference_rejects_constants_that_conflict(paddle, variant):
    reply = paddle.ask("add", symbolic("N", 2), symbolic(3), variant=variant, mode="shape")
    assert "Broadcast dimension mismatch" in reply["rejected"]
