"""Cast's standard tier against ml_dtypes: every bit pattern, and every rounding boundary."""

from collections import defaultdict

import ml_dtypes
import numpy as np
import onnx
import pytest
from reference.arrays import DTYPES, NARROW, NARROW_FLOATS, Expected, decode, same_bits
from support import call, cases, suite_of, tensor, tensorproof

E8M0 = DTYPES["float8_e8m0fnu"]
FLOAT8S = {dtype for dtype in NARROW_FLOATS if ml_dtypes.finfo(dtype).bits == 8} - {E8M0}
SIGNED_FLOATS = sorted(NARROW_FLOATS - {E8M0}, key=str)
SOURCES = [DTYPES[name] for name in ("float16", "bfloat16", "float32", "float64")]


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture(scope="module")
def casts(tmp_path_factory):
    """By source and target dtype: each case, its input, and what it expects."""
    folder = tmp_path_factory.mktemp("casts")
    tensorproof("generate", "--dialect=onnx", "--op=Cast", "--mode=value", "--out", folder)
    by_pair = defaultdict(list)
    with np.errstate(all="ignore"):
        for case in cases(folder):
            source = DTYPES[case["inputs"][0]["dtype"]]
            target = onnx.helper.tensor_dtype_to_np_dtype(case["attrs"]["to"])
            if {source, target} & NARROW and "outputs" in case["expect"]:
                x, want = decode(case["inputs"][0]).ravel(), Expected(case["expect"]["outputs"][0])
                by_pair[source, target].append((case, x, want))
    return by_pair


def every_value(dtype):
    info = ml_dtypes.finfo(dtype) if dtype in NARROW_FLOATS else ml_dtypes.iinfo(dtype)
    return np.arange(2**info.bits, dtype=np.uint8).view(dtype)


def sizes_of(dtype):
    values = np.abs(every_value(dtype).astype(np.float64))
    return np.unique(values[np.isfinite(values)])


def with_neighbours(points, source):
    """Those of the positive `points` that `source` holds, and its values on either side."""
    held = points.astype(source)
    patterns = held[held.astype(np.float64) == points].view(f"u{source.itemsize}")
    return set(np.concatenate([patterns - 1, patterns, patterns + 1]).view(source).astype(float))


def options(case):
    """The opsets before 24 have another table than those from it on."""
    attrs = case["attrs"]
    return case["opset"] >= 24, attrs.get("saturate", 1), attrs.get("round_mode", "up")


def inputs_by_options(rows):
    seen = defaultdict(set)
    for case, x, _ in rows:
        seen[options(case)].update(x.astype(float))
    return seen


@pytest.mark.parametrize("source", sorted(NARROW, key=str), ids=str)
def test_every_bit_pattern_is_cast_to_every_dtype(casts, source):
    wanted = every_value(source)
    is_nan = np.isnan(wanted.astype(float))
    for target in (dtype for dtype in DTYPES.values() if dtype.kind != "c"):
        seen = np.concatenate([x for _, x, _ in casts[source, target]])
        assert set(seen.view(np.uint8)) >= set(wanted[~is_nan].view(np.uint8)), target
        assert np.isnan(seen.astype(float)).any() == is_nan.any(), target
    for case, x, want in casts[source, DTYPES["float64"]]:
        assert want.single.all()
        assert want.admits(x.astype(np.float64)), case["id"]


@pytest.mark.parametrize("source", SOURCES, ids=str)
@pytest.mark.parametrize("target", SIGNED_FLOATS, ids=str)
def test_every_tie_is_cast_from_either_side(casts, source, target):
    sizes = sizes_of(target)
    sizes = np.append(sizes, 2 * sizes[-1] - sizes[-2])
    wanted = with_neighbours((sizes[:-1] + sizes[1:]) / 2, source)
    seen = inputs_by_options(casts[source, target])
    tables = [True] if "float6" in target.name else [False, True]
    for newer in tables:
        for saturate in (0, 1) if target in FLOAT8S else (1,):
            assert seen[newer, saturate, "up"] >= wanted | {-x for x in wanted}


def by_ml_dtypes(x, target, newer, saturate):
    largest = np.float32(ml_dtypes.finfo(target).max)
    if not saturate:
        return x.astype(target)
    stays_out = np.isinf(x) & (not newer and "fnuz" in target.name)
    return np.where(stays_out, x, np.clip(x, -largest, largest)).astype(target)


@pytest.mark.parametrize("target", SIGNED_FLOATS, ids=str)
def test_casts_round_as_ml_dtypes_does(casts, target):
    """ml_dtypes rounds float64 twice, so that source is left out."""
    for source in [*SOURCES[:3], DTYPES["int16"], *NARROW - {target}]:
        for case, x, want in casts[source, target]:
            wide = x.astype(np.float32)
            assert want.admits(by_ml_dtypes(wide, target, *options(case)[:2])), case["id"]
            assert want.single[~np.isnan(wide)].all(), case["id"]


@pytest.mark.parametrize("mode", ["up", "down", "nearest"])
@pytest.mark.parametrize("source", SOURCES[1:], ids=str)
def test_every_power_of_two_is_met_in_each_round_mode(casts, source, mode):
    powers = sizes_of(E8M0)
    seen = inputs_by_options(casts[source, E8M0])
    for saturate in (0, 1):
        assert seen[True, saturate, mode] >= with_neighbours(
            np.append(powers, 1.5 * powers), source
        )
    for case, x, want in casts[source, E8M0]:
        wide = x.astype(np.float64)
        inside = (wide >= powers[0]) & (wide <= powers[-1])
        if options(case)[2] == mode and inside.any():
            below = powers[np.searchsorted(powers, wide[inside], "right") - 1]
            ratio = wide[inside] / below
            goes_up = {"up": ratio > 1, "down": False, "nearest": ratio >= 1.5}[mode]
            right = np.where(goes_up, 2 * below, below).astype(E8M0)
            assert want.single[inside].all()
            assert same_bits(want.values[inside], right).all(), case["id"]


@pytest.mark.parametrize(
    ("dtype", "value", "message"),
    [
        ("FLOAT8E4M3FN", 480, "which ends at 448"),
        ("float8e5m2fnuz", "Infinity", "has no infinity"),
        ("FLOAT4E2M1", "NaN", "has no NaN"),
        ("tensor(float6e2m3)", 8, "which ends at 7.5"),
        ("FLOAT8E8M0", 0, "powers of two"),
        ("INT4", 8, "-8 to 7"),
    ],
)
def test_a_typed_value_that_the_dtype_lacks_is_refused(tmp_path, dtype, value, message):
    with pytest.raises(AssertionError, match=message):
        suite_of(tmp_path, call("Identity", tensor([value], dtype), dialect="onnx"))
