#include "reference/kernels/sequence/rotary.hpp"

#include "reference/kernels/dot.hpp"
#include "reference/kernels/gradient.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {
namespace {

std::int64_t rotary_head_size(const Rotation& call) {
  const Shape& shape = call.x.shape();
  require(rank(shape) == 3 || rank(shape) == 4, rules::layer_ranks);
  const std::int64_t packed = rank(shape) == 3 ? call.heads.value_or(0) : 1;
  require(packed > 0 && shape.back() % packed == 0 && shape.back() / packed % 2 == 0,
          rules::rotary_heads);
  require(rank(shape) == 3 || call.heads.value_or(shape[1]) == shape[1], rules::rotary_described);
  require(shape.back() > 0 && (rank(shape) == 3 || shape[1] > 0), rules::layer_not_empty);
  return shape.back() / packed;
}

/// `shape` begins with the batch and the tokens.
void for_each_token(const Tensor& operand, const Shape& shape) {
  require(rank(operand.shape()) == rank(shape), rules::layer_ranks);
  Shape stretched = operand.shape();
  for (const std::size_t axis : {0, 1}) {
    if (stretched[axis] == 1 || shape[axis] == 1) stretched[axis] = shape[axis];
  }
  require(stretched == shape, rules::layer_shapes);
  require(operand.shape() == shape, rules::rotary_described);
}

void check_caches(const Rotation& call, std::int64_t tokens, std::int64_t pairs) {
  const std::int64_t batch = call.x.shape()[0];
  if (!call.positions) {
    for_each_token(call.cosines, {batch, tokens, pairs});
    for_each_token(call.sines, {batch, tokens, pairs});
    return;
  }
  require(rank(call.cosines.shape()) == 2, rules::layer_ranks);
  const std::int64_t rows = call.cosines.shape()[0];
  checks::shaped(call.cosines, {rows, pairs});
  checks::shaped(call.sines, {rows, pairs});
  for_each_token(*call.positions, {batch, tokens});
  for (const Int position : call.positions->integers()) {
    require(position >= -rows && position < rows, rules::rotary_position);
    require(position >= 0, rules::rotary_described);
  }
}

}  // namespace

Result rotate_pairs(const Rotation& call) {
  const Shape& shape = call.x.shape();
  const std::int64_t size = rotary_head_size(call);
  require(call.rotated >= 0 && call.rotated <= size && call.rotated % 2 == 0,
          rules::option_in_range);
  const std::int64_t pairs = (call.rotated == 0 ? size : call.rotated) / 2;
  const std::size_t token_axis = shape.size() - 2;
  check_caches(call, shape[token_axis], pairs);

  const auto element = [&](std::size_t i) {
    const Shape position = unravel(i, shape);
    const std::int64_t j = position.back() % size;
    if (j >= 2 * pairs) return bounded_at(call.x, i);
    const std::int64_t token = (position[0] * shape[token_axis]) + position[token_axis];
    const auto row =
        call.positions ? static_cast<std::int64_t>(call.positions->integers()[token]) : token;
    const std::int64_t angle = (row * pairs) + (call.interleaved ? j / 2 : j % pairs);
    const std::size_t apart = call.interleaved ? 1 : pairs;
    const bool first = call.interleaved ? j % 2 == 0 : j < pairs;
    Dot dot(call.x.dtype());
    dot.add(call.cosines.reals()[angle], call.x.reals()[i]);
    dot.add(call.sines.reals()[angle],
            first ? -call.x.reals()[i + apart] : call.x.reals()[i - apart]);
    return dot.value();
  };
  const bool has_data = checks::have_data({call.x, call.cosines, call.sines, call.positions});
  return {{tabulated(call.x.dtype(), shape, has_data, element)},
          checks::finite({call.cosines, call.sines})};
}

}  // namespace tensorproof::kernels
