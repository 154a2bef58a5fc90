#include "reference/dialects/meanings/normalisation.hpp"

#include <algorithm>
#include <cmath>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/kernels/relayout.hpp"

namespace tensorproof {
namespace {

Standardisation standardisation_of(const Arguments& given, const Shape& view, const Shape& lanes) {
  const Tensor& x = given.tensor();
  const DType stash = given.value_or(roles::stash_dtype, x.dtype());
  require(is_floating(stash), rules::call_described);
  return {x, view, lanes, given.real(roles::epsilon), stash, x.dtype()};
}

/// An operand that has an element for each channel, as one of `shape`.
std::optional<Tensor> by_channel(const std::optional<Tensor>& operand, const Shape& shape) {
  if (!operand) return std::nullopt;
  require(rank(operand->shape()) == 1, rules::layer_ranks);
  require(operand->size() == element_count(shape), rules::layer_shapes);
  return reshape(*operand, shape);
}

std::int64_t pixels_in(const Shape& shape) {
  return static_cast<std::int64_t>(
      extent(shape, std::min<std::size_t>(2, shape.size()), shape.size()));
}

/// The meaning of an operator that gives only the normalised input.
Meaning standardising(Family family, std::string_view kernel,
                      const std::function<Standardisation(const Arguments&)>& task) {
  return meanings::layer(
      family, kernel,
      [task](const Arguments& given) { return kernels::standardise(task(given)).result; },
      [task](const Arguments& given, const List& cotangents) {
        Outputs gradients = kernels::standardise_gradient(task(given), cotangents[0].as<Tensor>());
        // The scale and the bias are the last operands, and running statistics are left unjudged.
        const std::vector<Tensor> operands = given.tensors();
        while (gradients.size() < operands.size()) {
          const Tensor& fixed = operands[1];
          gradients.insert(gradients.begin() + 1,
                           kernels::tabulated(fixed.dtype(), fixed.shape(), true, [&](std::size_t) {
                             return Bounded{fixed.dtype(), 0, HUGE_VAL};
                           }));
        }
        for (std::size_t i = 0; i < operands.size(); ++i) {
          gradients[i] = kernels::reshaped(gradients[i], operands[i].shape());
        }
        return gradients;
      });
}

}  // namespace

Standardisation over_last_dims(const Arguments& given, std::size_t first) {
  const Shape& shape = given.tensor().shape();
  Shape lanes(shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(first));
  lanes.resize(shape.size(), 1);
  Standardisation task = standardisation_of(given, shape, lanes);
  task.scale = given.operand(1);
  task.bias = given.operand(2);
  return task;
}

namespace {

/// Over each of some groups of channels in each sample. The other operands have an element a
/// channel.
Standardisation over_channel_groups(const Arguments& given, std::int64_t groups) {
  const Shape& shape = given.tensor().shape();
  require(shape[1] > 0, rules::layer_not_empty);
  require(groups >= 1, rules::option_in_range);
  require(shape[1] % groups == 0, rules::channel_groups_divide);
  const std::int64_t each = shape[1] / groups;
  Standardisation task = standardisation_of(given, {shape[0], groups, each, pixels_in(shape)},
                                            {shape[0], groups, 1, 1});
  task.scale = by_channel(given.operand(1), {groups, each, 1});
  task.bias = by_channel(given.operand(2), {groups, each, 1});
  return task;
}

}  // namespace

Standardisation over_batch(const Arguments& given, std::size_t scale, std::size_t mean) {
  const Shape& shape = given.tensor().shape();
  require(!shape.empty(), rules::layer_ranks);
  const Shape channels{1, rank(shape) > 1 ? shape[1] : 1, 1};
  require(channels[1] > 0 && pixels_in(shape) > 0, rules::layer_not_empty);
  Standardisation task =
      standardisation_of(given, {shape[0], channels[1], pixels_in(shape)}, channels);
  task.scale = by_channel(given.operand(scale), channels);
  task.bias = by_channel(given.operand(scale + 1), channels);
  task.mean = by_channel(given.operand(mean), channels);
  task.variance = by_channel(given.operand(mean + 1), channels);
  if (given.value_or(roles::training, false)) task.mean = task.variance = std::nullopt;
  return task;
}

namespace meanings {

Meaning layer_norm(Factors factors) {
  const bool flat = factors == Factors::flat;
  return standardising(
      flat ? families::flat_layer_norm : families::layer_norm, "layer_norm",
      [flat](const Arguments& given) {
        one_described_layer_dtype(given);
        const Shape& shape = given.tensor().shape();
        const Shape dims = given.integers(roles::normalised_dims);
        require(!dims.empty(), rules::call_described);
        require(
            dims.size() <= shape.size() && std::equal(dims.rbegin(), dims.rend(), shape.rbegin()),
            rules::layer_shapes);
        Standardisation task = over_last_dims(given, shape.size() - dims.size());
        for (std::optional<Tensor>* factor : {&task.scale, &task.bias}) {
          if (!*factor) continue;
          const Tensor given_factor = **factor;
          require(given_factor.size() == element_count(dims), rules::layer_shapes);
          require(flat ? rank(given_factor.shape()) == 1 : given_factor.shape() == dims,
                  rules::call_described);
          *factor = reshape(given_factor, dims);
        }
        return task;
      });
}

Meaning group_norm() {
  return standardising(families::group_norm, "group_norm", [](const Arguments& given) {
    const Shape& shape = given.tensor().shape();
    require(rank(shape) >= 2, rules::layer_ranks);
    return over_channel_groups(given, given.integer_or(roles::channel_groups, shape[1]));
  });
}

Meaning batch_norm(double keeping_momentum) {
  return standardising(
      families::batch_norm, "batch_norm", [keeping_momentum](const Arguments& given) {
        one_described_layer_dtype(given);
        const Tensor& x = given.tensor();
        const bool running = given.operand(1) && given.operand(2);
        const bool training = given.flag(roles::training);
        require(rank(x.shape()) >= 2, rules::layer_ranks);
        const bool spelt_out = given.operand(3) || given.operand(4);
        require(running || (training && spelt_out && !given.operand(1) && !given.operand(2)),
                rules::call_described);
        // torch asks for a positive epsilon in training.
        require(!training || given.real(roles::epsilon) != 0, rules::call_described);
        // 0 times a statistic that has overflowed is NaN.
        const bool tame =
            std::ranges::all_of(x.reals(), [](double v) { return std::abs(v) < 100; });
        require(!training || std::cmp_not_equal(x.size(), x.shape()[1]), rules::statistics_stay);
        require(!training || !running || (tame && given.real(roles::momentum) == keeping_momentum),
                rules::statistics_stay);
        return over_batch(given, 3, 1);
      });
}

}  // namespace meanings
}  // namespace tensorproof
