#include "reference/dialects/meanings/layer.hpp"

#include <algorithm>
#include <cmath>

#include "reference/dialects/meanings/leniency.hpp"

namespace tensorproof {
namespace {

List operands_besides(const Arguments& given, const std::set<std::size_t>& others) {
  List alike;
  for (std::size_t i = 0; i < given.operands.size(); ++i) {
    if (!others.contains(i) && !given.operands[i].is<Null>()) alike.push_back(given.operands[i]);
  }
  return alike;
}

}  // namespace

void one_layer_dtype(const Arguments& given, const std::set<std::size_t>& others) {
  same_dtype(operands_besides(given, others));
}

void one_described_layer_dtype(const Arguments& given, const std::set<std::size_t>& others) {
  one_described_dtype(operands_besides(given, others));
}

Meaning meanings::layer(Family family, std::string_view kernel, const Forward& forward,
                        const Backward& backward) {
  const auto with_caveats = [forward](const Arguments& given) {
    Result result = forward(given);
    if (given.has(Role::outputs)) {
      const std::int64_t count = given.integer(Role::outputs);
      require(count >= 1 && count <= std::ssize(result.outputs), rules::layer_outputs);
      result.outputs.resize(count);
    }
    const std::optional<Tensor> first = given.operand(0);
    if (!first || !first->has_data()) return result;
    if (first->size() == 0) result.caveats.push_back(&rules::layer_empty_batch);
    if (!std::ranges::all_of(first->reals(), [](double x) { return std::isfinite(x); })) {
      result.caveats.push_back(&rules::layer_not_finite);
    }
    return result;
  };
  return {family, kernel, with_caveats, backward};
}

}  // namespace tensorproof
