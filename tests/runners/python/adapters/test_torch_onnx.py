import pytest
from runners.python.adapter_process import built_in, counting, shapes, tensor

pytestmark = pytest.mark.heavy

VARIANTS = ["torchscript-static", "torchscript-dynamic", "dynamo-static", "dynamo-dynamic"]
EXPORTERS = ["torchscript-static", "dynamo-static"]


@pytest.fixture(scope="module")
def adapter():
    with built_in("torch-onnx") as process:
        yield process


@pytest.mark.parametrize("variant", VARIANTS)
def test_call_passes_through_every_stage(adapter, variant):
    reply = adapter.ask("broadcast_to", counting(2, 1), [-1, 2], variant=variant)
    assert reply == {"outputs": [tensor([[1, 1], [2, 2]])]}
    assert list(dict.fromkeys(adapter.stages)) == ["export", "check", "load", "run"]


def test_pruned_input_is_not_fed(adapter):
    reply = adapter.ask("empty_like", counting(2, 3), variant="torchscript-static")
    assert shapes(reply) == [[2, 3]]


@pytest.mark.parametrize("variant", EXPORTERS)
def test_missing_lowering_is_a_named_gap(adapter, variant):
    reply = adapter.ask("histogram", counting(3), 2, variant=variant)
    assert reply["gap"] == "aten::histogram"


def test_form_that_torchscript_declines_is_unsupported(adapter):
    def ask(op, *inputs):
        return adapter.ask(op, *inputs, variant="torchscript-static")

    assert "unsupported" in ask("bitwise_not", counting(2, dtype="int32"))
    assert "unsupported" in ask("nn.functional.pixel_shuffle", counting(4, 1, 1), 2)
    assert "unsupported" in ask("log1p", counting(2, dtype="uint16"))
    doubles = [counting(1, 2, 2, dtype="float64")] * 4  # the last is the mask
    assert "attn_mask" in ask("nn.functional.scaled_dot_product_attention", *doubles)["unsupported"]
    pool = "nn.functional.adaptive_max_pool1d", counting(1, 2, 3), 1, True
    assert "unsupported" in adapter.ask(*pool, variant="torchscript-dynamic")


def test_nothing_to_export_is_unsupported(adapter):
    assert "unsupported" in adapter.ask("broadcast_shapes", [2], [1])
    assert "unsupported" in adapter.ask("log_softmax", counting(2, dtype="int32"), 0)


def test_rejection_leads_with_its_stage(adapter):
    # TorchScript lowers this to LogSoftmax, which has no axis for rank 0.
    reply = adapter.ask("log_softmax", counting(), 0, variant="torchscript-static")
    assert reply["rejected"].startswith("load: ")
    assert adapter.stages[-1] == "load"


def test_rejection_leads_with_the_root_cause(adapter):
    # onnxscript drops (0,) operands, and then asserts that some are left.
    reply = adapter.ask("cat", [counting(0), counting(0)], variant="dynamo-static")
    assert reply["rejected"].startswith("export: AssertionError: aten::cat")


def test_export_is_reused_only_within_its_guards(adapter):
    def is_exported(size, start):
        reply = adapter.ask("narrow", counting(size), 0, start, 2, variant="dynamo-dynamic")
        assert reply == {"outputs": [tensor([start + 1, start + 2])]}
        return "load" in adapter.stages

    assert is_exported(5, 1)
    assert not is_exported(6, 1)
    assert is_exported(6, 2)


def test_export_that_fixed_a_dim_or_saw_a_one_is_not_reused(adapter):
    for size in (2, 3):
        reply = adapter.ask("unbind", counting(size), variant="dynamo-dynamic")
        assert shapes(reply) == [[]] * size
    for size in (2, 1):
        assert "outputs" in adapter.ask("neg", counting(size), variant="dynamo-dynamic")
        assert "load" in adapter.stages


def test_reuse_does_not_hide_torchs_rejection(adapter):
    def select(index):
        inputs = counting(3), 0, tensor([index], "int64")
        return adapter.ask("index_select", *inputs, variant="dynamo-dynamic")

    assert select(2) == {"outputs": [tensor([3])]}
    assert select(-1)["rejected"].startswith("export: ")  # ONNX's Gather would take it
