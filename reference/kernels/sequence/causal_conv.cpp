#include "reference/kernels/sequence/causal_conv.hpp"

#include "reference/kernels/activations.hpp"
#include "reference/kernels/dot.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {

Result convolve_causally(const CausalConv& call) {
  const DType dtype = call.x.dtype();
  const Shape& shape = call.x.shape();
  require(rank(shape) == 3 && rank(call.weights.shape()) == 3, rules::layer_ranks);
  const std::int64_t channels = shape[1];
  const std::int64_t length = shape[2];
  const std::int64_t taps = call.weights.shape()[2];
  require(taps >= 1 && call.dilation >= 1 && Int{taps - 1} * call.dilation < INT64_MAX,
          rules::causal_conv_reach);
  const std::int64_t history = (taps - 1) * call.dilation;
  const Shape state{shape[0], channels, history};
  checks::shaped(call.weights, {channels, 1, taps});
  checks::shaped(call.bias, {channels});
  checks::shaped(call.past, state);
  if (!checks::have_data({call.x, call.weights, call.bias, call.past})) {
    return {{{Tensor(dtype, shape)}, {Tensor(dtype, state)}}};
  }
  checks::few_terms({shape[0], channels, length, taps});

  // Sample `t` of the past and the input, joined, in one channel of one sequence.
  const auto sample = [&](std::int64_t lane, std::int64_t t) {
    if (t >= history) return call.x.reals()[(lane * length) + t - history];
    return call.past ? call.past->reals()[(lane * history) + t] : 0.0;
  };
  const Tensor present(dtype, state, [&](std::size_t index) {
    const auto i = static_cast<std::int64_t>(index);
    return sample(i / history, length + (i % history));
  });
  const auto swish = functions::swish(1).formula;
  const Expected output = tabulated(dtype, shape, true, [&](std::size_t index) {
    const auto i = static_cast<std::int64_t>(index);
    const std::int64_t channel = i / length % channels;
    Dot dot(dtype);
    for (std::int64_t j = 0; j < taps; ++j) {
      dot.add(call.weights.reals()[(channel * taps) + j],
              sample(i / length, (i % length) + (j * call.dilation)));
    }
    if (call.bias) dot.add(call.bias->reals()[channel], 1);
    return call.swish ? swish(dot.value()) : dot.value();
  });
  return {{call.swish ? checks::with_fast_activations(output) : output, {present}},
          checks::finite({call.weights, call.bias, call.past})};
}

}  // namespace tensorproof::kernels
