#include "reference/kernels/algebra/equation.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "reference/kernels/broadcast.hpp"
#include "reference/kernels/layer.hpp"

namespace tensorproof::kernels {
namespace {

/// A letter's code, or for a dim of an ellipsis a negative number. So they sort as an implicit
/// output has them.
using Label = std::int64_t;
using Labels = std::vector<Label>;

/// Terms, with one dot for an ellipsis.
struct Equation {
  std::vector<std::string> inputs;
  std::optional<std::string> output{};
};

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string checked_term(std::string term) {
  const std::size_t dots = term.find("...");
  if (dots != std::string::npos) term.erase(dots, 2);
  for (std::size_t i = 0; i < term.size(); ++i) {
    require(i == dots || is_letter(term[i]), rules::einsum_syntax);
  }
  return term;
}

Equation parsed(std::string_view written) {
  std::string rest(written);
  std::erase(rest, ' ');
  require(!rest.empty(), rules::einsum_described);
  for (const char* split : {"- ", ". ."}) {
    require(written.find(split) == std::string_view::npos, rules::einsum_described);
  }
  Equation equation;
  if (const std::size_t arrow = rest.find("->"); arrow != std::string::npos) {
    equation.output = checked_term(rest.substr(arrow + 2));
    rest.resize(arrow);
  }
  for (std::size_t first = 0; first <= rest.size();) {
    const std::size_t comma = std::min(rest.find(',', first), rest.size());
    equation.inputs.push_back(checked_term(rest.substr(first, comma - first)));
    first = comma + 1;
  }
  return equation;
}

bool has_ellipsis(const std::string& term) { return term.find('.') != std::string::npos; }

/// How many dims each ellipsis stands for, if an operand has one.
std::optional<std::int64_t> ellipsis_rank(const Equation& equation, std::span<const Shape> shapes) {
  require(equation.inputs.size() == shapes.size(), rules::einsum_terms);
  std::optional<std::int64_t> common;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const std::string& term = equation.inputs[i];
    const std::int64_t spare = rank(shapes[i]) - std::ranges::count_if(term, is_letter);
    require(has_ellipsis(term) ? spare >= 0 : spare == 0, rules::einsum_terms);
    if (!has_ellipsis(term)) continue;
    require(common.value_or(spare) == spare, rules::einsum_ellipses);
    common = spare;
  }
  return common;
}

Labels labels_of(const std::string& term, std::int64_t ellipsis) {
  Labels labels;
  for (const char c : term) {
    if (c != '.') labels.push_back(static_cast<unsigned char>(c));
    for (Label dim = -ellipsis; c == '.' && dim < 0; ++dim) labels.push_back(dim);
  }
  return labels;
}

struct Use {
  std::int64_t size;
  std::size_t operand;  ///< the last that has the label
  std::size_t count = 0;
};

std::map<Label, Use> uses_of(const std::vector<Labels>& inputs, std::span<const Shape> shapes) {
  std::map<Label, Use> uses;
  bool stretches_letter = false;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (std::size_t axis = 0; axis < inputs[i].size(); ++axis) {
      const Label label = inputs[i][axis];
      const std::int64_t dim = shapes[i][axis];
      Use& use = uses.try_emplace(label, Use{dim, i}).first->second;
      if (use.size != dim) {
        require(use.operand != i && (dim == 1 || use.size == 1),
                label < 0 ? rules::broadcast_compatible : rules::layer_shapes);
        stretches_letter = stretches_letter || label > 0;
      }
      use = {dim == 1 ? use.size : dim, i, use.count + 1};
    }
  }
  require(!stretches_letter, rules::einsum_described);
  return uses;
}

Labels output_labels(const Equation& equation, std::optional<std::int64_t> ellipsis,
                     const std::map<Label, Use>& uses) {
  Labels labels;
  if (!equation.output) {
    for (const auto& [label, use] : uses) {
      if (label < 0 || use.count == 1) labels.push_back(label);
    }
    return labels;
  }
  labels = labels_of(*equation.output, ellipsis.value_or(0));
  for (const Label label : labels) {
    require(uses.contains(label) && std::ranges::count(labels, label) == 1, rules::einsum_output);
  }
  require(has_ellipsis(*equation.output) ? ellipsis.has_value() : ellipsis.value_or(0) == 0,
          rules::einsum_described);
  return labels;
}

}  // namespace

Summation read_equation(std::string_view equation, std::span<const Shape> shapes) {
  const Equation terms = parsed(equation);
  const std::optional<std::int64_t> ellipsis = ellipsis_rank(terms, shapes);
  std::vector<Labels> inputs;
  inputs.reserve(shapes.size());
  for (const std::string& term : terms.inputs) {
    inputs.push_back(labels_of(term, ellipsis.value_or(0)));
  }
  const std::map<Label, Use> uses = uses_of(inputs, shapes);
  Labels order = output_labels(terms, ellipsis, uses);
  Summation summation;
  for (const Label label : order) summation.kept.push_back(uses.at(label).size);
  for (const auto& [label, use] : uses) {
    if (std::ranges::count(order, label) > 0) continue;
    order.push_back(label);
    summation.summed.push_back(use.size);
  }
  for (const Labels& labels : inputs) {
    auto& indices = summation.operands.emplace_back();
    for (const Label label : labels) {
      indices.push_back(std::ranges::find(order, label) - order.begin());
    }
  }
  return summation;
}

}  // namespace tensorproof::kernels
