#include "reference/kernels/relayout.hpp"

namespace tensorproof::kernels {
namespace {

Shape with_item_moved(Shape items, std::size_t from, std::size_t to) {
  const std::int64_t item = items[from];
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(from));
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(to), item);
  return items;
}

/// Where element `index` of the moved tensor was in one of shape `before`.
std::size_t place_before(std::size_t index, const Shape& before, std::size_t from, std::size_t to) {
  const Shape position = unravel(index, with_item_moved(before, from, to));
  const std::size_t moved_to = to;
  return ravel(with_item_moved(position, moved_to, from), before);
}

}  // namespace

Tensor with_dim_moved(const Tensor& x, std::size_t from, std::size_t to) {
  const Shape shape = with_item_moved(x.shape(), from, to);
  if (!x.has_data()) return {x.dtype(), shape};
  return {x.dtype(), shape, [&](std::size_t i) { return x[place_before(i, x.shape(), from, to)]; }};
}

Expected with_dim_moved(const Expected& output, std::size_t from, std::size_t to) {
  const auto& x = output.value.as<Tensor>();
  Expected moved{with_dim_moved(x, from, to), output.tolerance};
  const bool each_has_bound = output.tolerance && output.tolerance->abs.size() > 1;
  if (!each_has_bound && output.choices.empty()) return moved;
  std::vector<double> bounds(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::size_t place = place_before(i, x.shape(), from, to);
    if (output.tolerance) bounds[i] = output.tolerance->abs_at(place);
    if (output.choices.contains(place)) moved.choices[i] = output.choices.at(place);
  }
  if (moved.tolerance && each_has_bound) moved.tolerance->abs = std::move(bounds);
  return moved;
}

Expected reshaped(Expected output, const Shape& shape) {
  output.value = reshape(output.value.as<Tensor>(), shape);
  return output;
}

}  // namespace tensorproof::kernels
