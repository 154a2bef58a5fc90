"""Bounds admit fast convolutions, normalisations and attention, and no wrong tap."""

from functools import cache, partial

import numpy as np
import pytest
from reference.arrays import Expected
from reference.regrouping import misses, valid_calls

POINTS = [0, 1, -1, 2, -2, 0.5, -0.5]


@cache
def transforms(tile, taps):
    """Toom-Cook's matrices for the outputs, the filter and the input, with a point at infinity."""

    def powers(count):
        finite = np.vander(POINTS[: tile - 1], count, increasing=True)
        return np.vstack([finite, np.eye(count)[-1:]])

    interpolation = np.linalg.inv(powers(tile)).T
    # As in libraries, the fractions go with the filter.
    scales = np.abs(interpolation).max(axis=1, keepdims=True)
    return powers(tile - taps + 1).T, powers(taps) * scales, interpolation / scales


def along(matrices, x):
    """Each matrix applied to one of the last axes."""
    for axis, matrix in enumerate(matrices, x.ndim - len(matrices)):
        x = np.moveaxis(np.tensordot(matrix.astype(x.dtype), x, (1, axis)), 0, axis)
    return x


def box(starts, sizes):
    """An index of the last axes."""
    return (..., *map(slice, starts, np.add(starts, sizes)))


def padded_input(x, w, attrs):
    """None, unless the convolution is a plain one of finite values in 1 or 2 dims."""
    steps = attrs.get("strides", ()) + attrs.get("dilations", ())
    plain = set(steps) <= {1} and not {"group", "auto_pad"} & attrs.keys()
    if not plain or x.ndim > 4 or np.abs(x).max() > 1e3:
        return None
    pads = np.reshape(attrs.get("pads", [0] * 2 * (x.ndim - 2)), (2, -1))
    return np.pad(x, [(0, 0), (0, 0), *zip(*pads, strict=True)])


def with_bias(y, bias):
    return [y if bias is None else y + bias.reshape(-1, *[1] * (y.ndim - 2))]


def winograd(tile, x, w, bias=None, **attrs):
    kernel, image = np.array(w.shape[2:]), padded_input(x, w, attrs)
    if image is None or kernel.min() < 2 or kernel.max() >= tile:
        return None
    outputs, filters, inputs = zip(*(transforms(tile, taps) for taps in kernel), strict=True)
    size, step = image.shape[2:] - kernel + 1, tile - kernel + 1
    image = np.pad(image, [(0, 0), (0, 0)] + [(0, tile)] * len(kernel))
    y = np.zeros((len(x), len(w), *(size + tile)), x.dtype)
    u = along(filters, w)
    for place in np.ndindex(*-(-size // step)):
        starts = place * step
        v = along(inputs, image[box(starts, tile)])
        y[box(starts, step)] = along(outputs, (u * v[:, None]).sum(axis=2))
    return with_bias(y[box(0 * size, size)], bias)


def tap_by_tap(x, w, bias=None, *, skips_one=False, **attrs):
    """From the last tap to the first, each added in the operands' dtype."""
    image = padded_input(x, w, attrs)
    if image is None:
        return None
    size = np.subtract(image.shape[2:], w.shape[2:]) + 1
    y = np.zeros((len(x), len(w), *size), x.dtype)
    for channel, *tap in reversed(list(np.ndindex(w.shape[1:]))):
        pixels = image[:, None, channel][box(tap, size)]
        term = pixels * w[:, channel][box(tap, 1)]
        if skips_one and term.any():
            # The smallest slip there is: one product, of one element.
            term.flat[np.where(term != 0, np.abs(term), np.inf).argmin()] = 0
            skips_one = False
        y += term
    return with_bias(y, bias)


@pytest.mark.parametrize("tile", [4, 6, 8])
def test_winograd_meets_the_bound(tile, tmp_path):
    assert misses("Conv", tmp_path, "float32,float64", partial(winograd, tile), 900) == []


def test_a_reversed_sum_meets_the_bound(tmp_path):
    assert misses("Conv", tmp_path, "float16,bfloat16,float32", tap_by_tap, 500) == []


def test_one_missing_product_of_small_integers_is_caught(tmp_path):
    caught = []
    for case, inputs, attrs in valid_calls("Conv", tmp_path, "float32", 900):
        if all((x == np.round(x)).all() and x.all() for x in inputs) and (
            outputs := tap_by_tap(*inputs, skips_one=True, **attrs)
        ):
            caught.append(not Expected(case["expect"]["outputs"][0]).admits(outputs[0]))
    assert len(caught) > 100
    assert all(caught)


def online_attention(q, k, v, mask=None, *cache, **attrs):
    """One key at a time, rescaling the sums whenever the maximum grows."""
    if cache or q.ndim != 4 or v.dtype != q.dtype or attrs.keys() - {"scale", "is_causal"}:
        return None
    if np.abs(q).max() > 1e3 or (mask is not None and mask.shape[-1] not in (1, k.shape[2])):
        return None
    k, v = (np.repeat(x, q.shape[1] // k.shape[1], axis=1) for x in (k, v))
    scale = q.dtype.type(np.float32(attrs.get("scale", q.shape[-1] ** -0.5)))
    scores = (q * scale) @ k.swapaxes(2, 3)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if attrs.get("is_causal"):
        scores = np.where(np.tri(*scores.shape[2:], dtype=bool), scores, -np.inf)
    peak = np.full_like(scores[..., :1], np.finfo(q.dtype).min)
    total, y = np.zeros_like(peak), np.zeros((*q.shape[:3], v.shape[3]), q.dtype)
    for key in range(k.shape[2]):
        score = scores[..., key, None]
        old, peak = peak, np.maximum(peak, score)
        kept, weight = np.exp(old - peak), np.exp(score - peak)
        total, y = total * kept + weight, y * kept + weight * v[:, :, None, key]
    return [np.where(total > 0, y / total, 0)]


def test_an_online_softmax_meets_the_bound(tmp_path):
    assert misses("Attention", tmp_path, "float32,float64", online_attention, 900) == []


def welford(x):
    mean, squares = np.zeros_like(x[..., 0]), np.zeros_like(x[..., 0])
    for count, value in enumerate(np.moveaxis(x, -1, 0), 1):
        gap = value - mean
        mean = mean + gap / count
        squares = squares + gap * (value - mean)
    return mean, squares / x.shape[-1]


def mean_of_squares(x):
    return x.mean(-1), np.maximum((x * x).mean(-1) - x.mean(-1) ** 2, 0)


def folded_instance_norm(moments, x, scale, bias, epsilon=1e-5):
    """The scale and the shift are folded into one product and one sum for each element."""
    if np.abs(x).max() > 1e12:
        return None
    lanes = x.reshape(*x.shape[:2], -1)
    mean, variance = moments(lanes)
    factor = scale / np.sqrt(variance + x.dtype.type(np.float32(epsilon)))
    return [lanes * factor[..., None] + (bias - mean * factor)[..., None]]


@pytest.mark.parametrize("moments", [welford, mean_of_squares])
def test_a_variance_in_one_pass_meets_the_bound(moments, tmp_path):
    algorithm = partial(folded_instance_norm, moments)
    assert misses("InstanceNormalization", tmp_path, "float32,float64", algorithm, 400) == []
