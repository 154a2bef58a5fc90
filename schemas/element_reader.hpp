#pragma once

#include <cstdint>

#include "reference/core/rounding.hpp"
#include "schemas/json_reader.hpp"

namespace tensorproof {

/// Where JSON comes from, which decides how much is forgiven.
enum class Origin : std::uint8_t {
  vector,  ///< exactly the format
  typed,   ///< a person's calls: values are rounded, data may be nested, dtypes have other names
  wire,    ///< an adapter: tensors are base64
};

DType read_dtype(const Node& node, Origin origin);

/// One value of `dtype`. Refuses one that is out of its range.
Element read_element(const Node& node, DType dtype, Origin origin);

/// An integer of any dtype, bare or as a decimal string.
Int read_integer(const Node& node);

}  // namespace tensorproof
