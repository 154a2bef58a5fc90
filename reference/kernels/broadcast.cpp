#include "reference/kernels/broadcast.hpp"

#include <algorithm>
#include <type_traits>

#include "reference/core/storage.hpp"

namespace tensorproof::kernels {

Shape checked_shape(Shape shape) {
  require(std::ranges::all_of(shape, [](std::int64_t dim) { return dim >= 0; }),
          rules::dims_not_negative);
  return shape;
}

Shape broadcast_shapes(std::span<const Shape> shapes) {
  Shape common;
  for (const Shape& shape : shapes) {
    if (checked_shape(shape).size() > common.size()) {
      common.insert(common.begin(), shape.size() - common.size(), 1);
    }
    auto held = common.end() - rank(shape);
    for (const std::int64_t dim : shape) {
      require(dim == *held || dim == 1 || *held == 1, rules::broadcast_compatible);
      if (dim != 1) *held = dim;
      ++held;
    }
  }
  return common;
}

Tensor broadcast_to(const Tensor& x, const Shape& target) {
  require(rank(checked_shape(target)) >= rank(x.shape()), rules::broadcast_to_rank);
  require(std::equal(x.shape().rbegin(), x.shape().rend(), target.rbegin(),
                     [](std::int64_t from, std::int64_t to) { return from == to || from == 1; }),
          rules::broadcast_to_dims);
  if (!x.has_data()) return {x.dtype(), target};
  if (element_count(target) == 0) return Tensor::of(x.dtype(), target, {});
  const auto stretch = [&]<typename Array>(const Array& array) {
    return Tensor::Storage{Array(xt::broadcast(array, array_shape(target)))};
  };
  return {x.dtype(), target, std::visit(stretch, x.storage().array)};
}

std::vector<Tensor> broadcast_together(std::span<const Tensor> tensors) {
  std::vector<Shape> shapes;
  shapes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) shapes.push_back(tensor.shape());
  const Shape common = broadcast_shapes(shapes);
  std::vector<Tensor> stretched;
  stretched.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    const bool as_it_is = tensor.shape() == common && !tensor.is_const();
    stretched.push_back(as_it_is ? tensor : broadcast_to(tensor, common));
  }
  return stretched;
}

}  // namespace tensorproof::kernels
