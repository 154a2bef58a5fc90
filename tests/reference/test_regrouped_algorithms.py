"""Algorithms that group their work otherwise than the definitions do, and must meet the bounds."""

import itertools

import numpy as np
import pytest
from reference.regrouping import misses


def one_chunk(q, k, v, state, decay, beta):
    """All tokens of one head at once, from cumulative decays and a triangular solve."""
    total = np.cumsum(decay, axis=0)
    causal = np.tri(len(q), dtype=bool)[:, :, None]
    between = np.exp(np.where(causal, total[:, None] - total[None], -np.inf))
    updates = v
    if beta is not None:
        overlaps = np.tril(np.einsum("ti,tji,ji->tj", k, between, k), -1) * beta
        inverse = np.eye(len(q), dtype=q.dtype)
        for t in range(len(q)):
            inverse[t] -= overlaps[t] @ inverse
        updates = inverse @ (beta * v) - (inverse @ (beta * k * np.exp(total))) @ state
    output = (q * np.exp(total)) @ state + np.einsum("ti,tji,ji->tj", q, between, k) @ updates
    return output, np.exp(total[-1])[:, None] * state + (k * between[-1]).T @ updates


def chunked_attention(size):
    def attend(q, k, v, past=None, decay=None, beta=None, *, q_num_heads, kv_num_heads, **attrs):
        states = attrs.get("v_num_heads") or kv_num_heads
        heads = max(states, q_num_heads)
        batch, tokens, width = *q.shape[:2], q.shape[2] // q_num_heads
        if tokens == 0:
            return None

        def spread(x, own):
            unpacked = x.astype(np.float32).reshape(batch, tokens, own, -1)
            return np.repeat(unpacked, heads // own, axis=2)

        q = spread(q, q_num_heads) * np.float32(attrs.get("scale") or width**-0.5)
        k, v = spread(k, kv_num_heads), spread(v, states)
        decay = np.zeros_like(k) + (0 if decay is None else spread(decay, states))
        beta = None if beta is None else spread(beta, beta.shape[2])
        state = np.zeros((batch, heads, width, v.shape[3]), np.float32)
        if past is not None:
            state += np.repeat(past.astype(np.float32), heads // states, axis=1)
        output = np.zeros_like(v)
        for b, h, first in itertools.product(range(batch), range(heads), range(0, tokens, size)):
            at = b, slice(first, first + size), h
            rate = None if beta is None else beta[at]
            output[at], state[b, h] = one_chunk(q[at], k[at], v[at], state[b, h], decay[at], rate)
        return output, state[:, :: heads // states]

    return attend


@pytest.mark.parametrize("size", [2, 64])
def test_linear_attention_in_chunks(size, tmp_path):
    assert misses("LinearAttention", tmp_path, "float32,float16", chunked_attention(size)) == []


def cofactors(a):
    if a.shape[-1] == 1:
        return a[..., 0, 0]
    minors = (cofactors(np.delete(a[..., 1:, :], j, axis=-1)) for j in range(a.shape[-1]))
    terms = [a[..., 0, j] * (-minor if j % 2 else minor) for j, minor in enumerate(minors)]
    return sum(terms[1:], terms[0])


def elimination(a):
    a, product = a.copy(), a.dtype.type(1)
    for k in range(len(a)):
        best = len(a) - 1 - np.argmax(np.abs(a[k:, k])[::-1])  # of equals, not the reference's
        a[[k, best]] = a[[best, k]]
        product *= a[k, k] if best == k else -a[k, k]
        if a[k, k] != 0:
            a[k + 1 :] -= np.outer(a[k + 1 :, k] / a[k, k], a[k])
    return product


@pytest.mark.parametrize(
    "algorithm",
    [
        lambda x: [cofactors(x)] if x.shape[-1] <= 5 else None,
        lambda x: [[elimination(a) for a in x.reshape(-1, *x.shape[-2:])]],
    ],
    ids=["cofactors", "elimination"],
)
def test_determinant_in_its_own_dtype(algorithm, tmp_path):
    assert misses("Det", tmp_path, "float16,bfloat16,float32,float64", algorithm) == []


def test_einsum_from_the_last_operand_to_the_first(tmp_path):
    def contract(*operands, equation):
        path = [(i - 1, i) for i in range(len(operands) - 1, 0, -1)] or [(0,)]
        return [np.einsum(equation, *operands, optimize=["einsum_path", *path])]

    assert misses("Einsum", tmp_path, "float16,float32,float64", contract) == []


def test_log_cum_sum_exp_as_a_parallel_scan(tmp_path):
    def scan(x, axis=0):
        y = np.moveaxis(x, axis, 0).astype(np.float64 if x.dtype == np.float64 else np.float32)
        for step in (2**i for i in range(len(y).bit_length())):
            y[step:] = np.logaddexp(y[step:], y[:-step])
        return [np.moveaxis(y, 0, axis)]

    assert misses("LogCumSumExp", tmp_path, "float16,float32,float64", scan) == []
