#pragma once

#include "reference/dialects/operator.hpp"

namespace tensorproof {

/// PaddlePaddle 3, by its documentation and, where that is silent, the explicit checks in its
/// source. A call is unspecified where the source plainly means it to do something else, unless
/// the documentation spells out its result.
Dialect paddle_dialect();

namespace paddle {

/// The dtypes that nearly every operator lists. Paddle's documentation calls bfloat16 "uint16".
inline constexpr DTypes usual =
    dtypes::full_floats | DTypes{DType::boolean, DType::int32, DType::int64, DType::float16};
inline constexpr DTypes wide = dtypes::full_floats | DTypes{DType::int32, DType::int64};
inline constexpr DTypes all =
    dtypes::bools | dtypes::signed_integers | dtypes::floats | DTypes{DType::uint8};

/// The source checks this limit where the documentation names none.
inline constexpr std::int64_t checked_rank = 6;

inline const Rule within_int32{"paddle.int32-arguments", Force::unspecified,
                               "A bound, a size, a shift or a diagonal fits in int32."};
inline const Rule axis_unclamped{
    "paddle.axis-unclamped", Force::unspecified,
    "The documentation gives the axes of slice and diff no range, and the source clamps them."};

/// From the guide "Introduction to Data Type Promotion".
DType promote(const List& operands);

std::vector<Operator> unary();
std::vector<Operator> movement();
std::vector<Operator> layers();
std::vector<Operator> binary();
std::vector<Operator> creation();
std::vector<Operator> sampling();
std::vector<Operator> indexing();
std::vector<Operator> products();
std::vector<Operator> reductions();

}  // namespace paddle
}  // namespace tensorproof
