#include "reference/kernels/loss/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/gradient.hpp"
#include "reference/kernels/lanes.hpp"
#include "reference/kernels/layer_checks.hpp"
#include "reference/kernels/softmax.hpp"

namespace tensorproof::kernels {
namespace {

/// The logarithm of the probability of one class, from the scores of all.
using LogProbability = Bounded (*)(const Row& scores, std::size_t target);

Bounded as_scored(const Row& scores, std::size_t target) { return scores[target]; }

Bounded normalised(const Row& scores, std::size_t target) {
  const DType dtype = scores.front().dtype;
  Real peak = -HUGE_VAL;
  for (const Bounded& score : scores) {
    if (std::isnan(score.value.ceiling())) return score;
    peak = max(peak, score.value);
  }
  if (peak.is_finite()) return log_softmax().forward(scores)[target];
  // Beside +inf, a finite score may give NaN or -inf.
  return scores[target].value < peak ? Bounded{dtype, 0, HUGE_VAL} : Bounded{dtype, NAN};
}

/// The sum may be divided as a whole, or term by term.
Bounded weighted_mean(const Row& losses, const Bounded& weight) {
  Bounded mean = sum(losses, weight.dtype) / weight;
  if (!mean.value.is_finite()) return mean;
  Row shares;
  for (const Bounded& loss : losses) shares.push_back(loss / weight);
  mean.error = max(mean.error, sum(shares, weight.dtype).error);
  return mean;
}

Result class_loss(const ClassLoss& call, LogProbability log_probability) {
  const DType dtype = call.scores.dtype();
  const Shape& shape = call.scores.shape();
  require(rank(shape) >= 2, rules::layer_ranks);
  Shape samples = shape;
  samples.erase(samples.begin() + 1);
  checks::shaped(call.targets, samples);
  checks::shaped(call.weights, {shape[1]});
  require(std::find(shape.begin() + 1, shape.end(), 0) == shape.end(), rules::layer_not_empty);
  const Shape reduced = call.reduction == LossReduction::none ? samples : Shape{};
  if (!checks::have_data({call.scores, call.targets, call.weights})) {
    return exactly(Tensor(dtype, reduced));
  }

  const Lanes lanes(shape, RowAxes{1, 2});
  Row losses(call.targets.size(), {dtype, 0});
  Row applied;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const Int target = call.targets.integers()[i];
    if (call.ignored == target) continue;
    require(target >= 0 && target < shape[1], rules::loss_target);
    const auto chosen = static_cast<std::size_t>(target);
    applied.push_back(call.weights ? bounded_at(*call.weights, chosen) : Bounded{dtype, 1});
    losses[i] = -log_probability(row_at(call.scores, lanes[i]), chosen);
    if (call.weights) losses[i] = losses[i] * applied.back();
  }
  Result result{.caveats = checks::finite({call.weights})};
  if (call.reduction == LossReduction::sum) losses = {sum(losses, dtype)};
  if (call.reduction == LossReduction::mean) {
    const Bounded weight = sum(applied, dtype);
    if (applied.size() < losses.size() || weight.value == 0) {
      result.caveats.push_back(&rules::loss_mean_of_applied);
    }
    losses = {weighted_mean(losses, weight)};
  }
  result.outputs = {settle(dtype, reduced, losses)};
  return result;
}

}  // namespace

Result negative_log_likelihood(const ClassLoss& call) { return class_loss(call, as_scored); }

Result softmax_cross_entropy(const ClassLoss& call, bool kept) {
  Result result = class_loss(call, normalised);
  result.outputs.front() = checks::with_fast_functions(result.outputs.front());
  if (kept) result.outputs.push_back(over_rows(log_softmax(), call.scores, {1, 2}).outputs.front());
  return result;
}

}  // namespace tensorproof::kernels
