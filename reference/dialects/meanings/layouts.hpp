#pragma once

#include <functional>

#include "reference/dialects/meanings.hpp"

/// A meaning that is written for one spelling or layout, in a dialect that has another.
namespace tensorproof {

namespace roles {
inline constexpr Role data_format{"data_format"};
}

namespace meanings {

/// `meaning`, on the arguments that `translate` makes of the call's.
Meaning translated(const std::function<Arguments(const Arguments&)>& translate, Meaning meaning);

/// An input that has only channels and `dims` more is a batch of one, and so is each output.
Meaning with_optional_batch(std::int64_t dims, const Meaning& meaning);

/// The data format is such as "NCHW" or "NHWC", for the input and each output alike.
Meaning in_either_format(const Meaning& meaning);

}  // namespace meanings
}  // namespace tensorproof
