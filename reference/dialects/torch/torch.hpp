#pragma once

#include "reference/dialects/operator.hpp"

namespace tensorproof {

/// PyTorch, as its documentation describes it, with the default dtype left at float32.
Dialect torch_dialect();

namespace torch {

/// `torch.result_type`: tensors with dims, then tensors of rank 0, then Python scalars. A later
/// group counts only if it is of a higher category (bool, integer, floating).
DType result_type(const List& operands);

/// The same, for an operator whose first operand is a tensor.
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

}  // namespace torch
}  // namespace tensorproof
