#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "reference/core/rule.hpp"
#include "reference/core/shape.hpp"

namespace tensorproof {

namespace rules {
inline const Rule einsum_syntax{
    "einsum.well-formed", Force::should_reject,
    "An equation is terms of letters with at most one ellipsis each, joined by commas, and then "
    "perhaps an arrow and one more term.",
    "a malformed equation"};
inline const Rule einsum_terms{
    "einsum.terms-fit", Force::must_reject,
    "There is a term for each operand, and a letter or an ellipsis for each of its dims.",
    "terms that do not fit the operands"};
inline const Rule einsum_ellipses{"einsum.ellipses-alike", Force::must_reject,
                                  "Every ellipsis stands for the same number of dims.",
                                  "ellipses of different ranks"};
inline const Rule einsum_output{"einsum.output-letters", Force::should_reject,
                                "Each letter of the output is in some operand, and comes once.",
                                "an unknown or repeated letter in the output"};
inline const Rule einsum_described{
    "einsum.described", Force::unspecified,
    "Nothing is said of a letter whose dim of 1 meets a larger one, of an ellipsis on one side "
    "only, of a space inside an arrow or an ellipsis, or of an empty equation."};
}  // namespace rules

namespace kernels {

/// The indices of an Einstein summation, numbered with those of the output first, in its order.
struct Summation {
  std::vector<std::vector<std::size_t>> operands;  ///< the index of each dim of each
  Shape kept;                                      ///< the sizes of the output's indices
  Shape summed;                                    ///< and of the others
};

Summation read_equation(std::string_view equation, std::span<const Shape> shapes);

}  // namespace kernels
}  // namespace tensorproof
