#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "reference/core/bounded.hpp"
#include "reference/kernels/result.hpp"

/// What the kernels of neural-network layers share.
namespace tensorproof {

namespace rules {
inline const Rule layer_ranks{"layer.ranks", Force::must_reject,
                              "Each operand has the rank that the operator gives it.",
                              "an operand of the wrong rank"};
inline const Rule layer_shapes{"layer.shapes-agree", Force::must_reject,
                               "Each operand has the dims that the others and the options give it.",
                               "operands whose shapes do not agree"};
inline const Rule option_for_each_axis{"layer.option-for-each-axis", Force::should_reject,
                                       "A list of options has the length that its axes call for.",
                                       "a list of the wrong length"};
inline const Rule option_in_range{"layer.option-in-range", Force::should_reject,
                                  "A size, a count or a step is in the range that makes sense.",
                                  "an option out of range"};
inline const Rule layer_outputs{"layer.outputs", Force::should_reject,
                                "The node has a number of outputs that the operator can give.",
                                "a wrong number of outputs"};
inline const Rule layer_not_empty{
    "layer.not-empty", Force::unspecified,
    "Nothing is said of an empty dim other than the batch, such as no channels or no pixels."};
inline const Rule layer_empty_batch{"layer.empty-batch", Force::should_hold,
                                    "An empty batch gives an empty result, as in NumPy."};
inline const Rule layer_not_finite{
    "layer.non-finite", Force::should_hold,
    "NaN and the infinities go through a layer's formula as IEEE 754 has it."};
}  // namespace rules

namespace kernels {

/// A floating output whose element `i` is `element(i)`. Without data, only its dtype and shape.
inline Expected tabulated(DType dtype, const Shape& shape, bool has_data,
                          const std::function<Bounded(std::size_t)>& element) {
  if (!has_data) return {Tensor(dtype, shape)};
  const std::size_t count = element_count(shape);
  std::vector<Bounded> elements;
  elements.reserve(count);
  for (std::size_t i = 0; i < count; ++i) elements.push_back(element(i));
  return settle(dtype, shape, elements);
}

}  // namespace kernels
}  // namespace tensorproof
