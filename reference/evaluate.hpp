#pragma once

#include <functional>

#include "reference/core/case.hpp"
#include "reference/dialects/registry.hpp"

namespace tensorproof {

/// Makes the cotangent of a floating output, for a call in grad mode that brings none.
using CotangentSource = std::function<Tensor(const Tensor& output)>;

/// What is right for `call`: the case with its expectation and level, but no id, tags or control.
/// Refuses a call that does not fit its operator's signature, or is past a limit.
Case evaluate(Call call, const CotangentSource& cotangent_for = {});

/// Without one, a call has no gradient.
bool has_floating_operand(const Arguments& arguments);

/// The arguments with each symbol bound, so that tensors have a shape and no data.
/// Nothing, if some dim then has no value or a negative one.
std::optional<Arguments> bind_symbols(Arguments arguments, const Symbols& symbols);

/// Every way to give each symbol of the arguments a value from 0 to 3.
std::vector<Symbols> symbol_values(const Arguments& arguments);

}  // namespace tensorproof
