#include "reference/kernels/algebra/grouped_matmul.hpp"

#include "reference/kernels/dot.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {

Result grouped_matmul(const Tensor& x, const Tensor& weights, const Tensor& groups,
                      const std::optional<Tensor>& bias, bool transposed) {
  require(rank(x.shape()) == 2 && rank(weights.shape()) == 3 && rank(groups.shape()) == 2,
          rules::layer_ranks);
  const std::int64_t count = weights.shape()[0];
  const std::int64_t inner = x.shape()[1];
  const std::int64_t columns = weights.shape()[transposed ? 1 : 2];
  const Shape shape{x.shape()[0], groups.shape()[1], columns};
  require(weights.shape()[transposed ? 2 : 1] == inner && groups.shape()[0] == shape[0],
          rules::layer_shapes);
  checks::shaped(bias, {count, columns});
  for (const Int group : groups.integers()) {
    require(group >= 0 && group < count, rules::grouped_matmul_group);
  }
  const bool has_data = checks::have_data({x, weights, groups, bias});
  if (has_data) checks::few_terms({shape[0], shape[1], columns, inner});

  const auto element = [&](std::size_t index) {
    const auto i = static_cast<std::int64_t>(index);
    const auto group = static_cast<std::int64_t>(groups.integers()[i / columns]);
    const std::int64_t row = i / columns / shape[1];
    const std::int64_t column = i % columns;
    Dot dot(x.dtype());
    for (std::int64_t k = 0; k < inner; ++k) {
      const std::int64_t within = transposed ? (column * inner) + k : (k * columns) + column;
      dot.add(x.reals()[(row * inner) + k], weights.reals()[(group * inner * columns) + within]);
    }
    if (bias) dot.add(bias->reals()[(group * columns) + column], 1);
    return dot.value();
  };
  return {{tabulated(x.dtype(), shape, has_data, element)}, checks::finite({weights, bias})};
}

}  // namespace tensorproof::kernels
