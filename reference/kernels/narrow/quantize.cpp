#include "reference/kernels/narrow/quantize.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/axis.hpp"
#include "reference/kernels/layer.hpp"

namespace tensorproof::kernels {
namespace {

/// Finds the scale and the zero point of each element.
class Sharing {
 public:
  Sharing(const Shape& shape, const Quantization& by) : by_(&by) {
    const Tensor& scale = by.scale;
    if (by.zero_point && by.zero_point->shape() != scale.shape()) {
      require(is_single(scale) && is_single(*by.zero_point), rules::layer_shapes);
      caveats_.push_back(&rules::scale_of_one_element);
    }
    const auto [axis, block_size] = by.granularity;
    if (axis && block_size != 0) {
      in_blocks(shape, *axis, block_size);
    } else if (!scale.shape().empty()) {
      along(shape, axis);
    }
  }

  [[nodiscard]] const std::vector<const Rule*>& caveats() const { return caveats_; }
  [[nodiscard]] double scale(std::size_t i) const { return real_at(by_->scale, index(i)); }
  [[nodiscard]] double zero_point(std::size_t i) const {
    return by_->zero_point ? real_at(*by_->zero_point, index(i)) : 0;
  }

 private:
  void along(const Shape& shape, std::optional<std::int64_t> axis) {
    const Tensor& scale = by_->scale;
    require(rank(scale.shape()) == 1 && (axis || is_single(scale)), rules::scale_rank);
    const std::int64_t given = axis.value_or(INT64_MAX);
    if (is_single(scale)) {
      const bool in_range = given >= -rank(shape) && given < rank(shape);
      if (!in_range || shape[resolve_axis(given, rank(shape))] != 1) {
        caveats_.push_back(&rules::scale_of_one_element);
      }
      return;
    }
    const std::size_t at = resolve_axis(given, rank(shape));
    require(scale.shape().front() == shape[at], rules::layer_shapes);
    measure(shape, at);
  }

  void in_blocks(const Shape& shape, std::int64_t axis, std::int64_t block_size) {
    const Shape& blocks = by_->scale.shape();
    // Beside the scale of another granularity, a block size may be ignored or refused.
    require(rank(blocks) > 1 || (rank(blocks) == 1 && rank(shape) == 1),
            rules::granularity_described);
    require(block_size > 0, rules::option_in_range);
    require(rank(blocks) == rank(shape), rules::layer_ranks);
    const std::size_t at = resolve_axis(axis, rank(shape));
    Shape wanted = shape;
    wanted[at] = (shape[at] / block_size) + (shape[at] % block_size != 0 ? 1 : 0);
    require(blocks == wanted,
            is_single(by_->scale) ? rules::granularity_described : rules::layer_shapes);
    measure(shape, at);
    block_size_ = static_cast<std::size_t>(block_size);
    blocks_ = static_cast<std::size_t>(wanted[at]);
  }

  void measure(const Shape& shape, std::size_t axis) {
    length_ = static_cast<std::size_t>(shape[axis]);
    inner_ = extent(shape, axis + 1, shape.size());
  }

  [[nodiscard]] std::size_t index(std::size_t i) const {
    const std::size_t position = i / inner_ % length_;
    if (block_size_ == 0) return position;
    const std::size_t outer = i / inner_ / length_;
    return (((outer * blocks_) + (position / block_size_)) * inner_) + (i % inner_);
  }

  const Quantization* by_;
  std::size_t length_ = 1;
  std::size_t inner_ = 1;
  std::size_t block_size_ = 0;
  std::size_t blocks_ = 0;
  std::vector<const Rule*> caveats_;
};

bool has_all_data(const Tensor& x, const Quantization& by) {
  return x.has_data() && by.scale.has_data() && (!by.zero_point || by.zero_point->has_data());
}

/// A double has more than twice the bits of each narrower dtype, so rounding its result again is
/// rounding once.
void add_quotients(double x, double scale, DType dtype, std::vector<double>& all) {
  const double top = round_to(dtype, x);
  const double bottom = round_to(dtype, scale);
  all.push_back(round_to(dtype, top / bottom));
  all.push_back(round_to(dtype, x / scale));
  const double reciprocal = round_to(dtype, 1 / bottom);
  if (std::isfinite(reciprocal)) all.push_back(round_to(dtype, top * reciprocal));
}

std::vector<double> sound_quotients(double x, double scale, DType precision, bool or_wider) {
  std::vector<double> all;
  add_quotients(x, scale, precision, all);
  if (or_wider && bits(precision) < 32) add_quotients(x, scale, DType::float32, all);
  if (or_wider) all.push_back(x / scale);
  return all;
}

/// The sum with the zero point may be rounded to any dtype on the way, and so may the quotient.
void add_quantized_floats(double quotient, double zero_point, DType dtype, DType precision,
                          bool saturate, Candidates& right) {
  const auto narrowed = [&](double x) {
    return saturate ? round_saturating(dtype, x) : round_to(dtype, x);
  };
  const double sum = quotient + zero_point;
  std::vector<double> sums{sum};
  if (zero_point != 0) {
    sums.insert(sums.end(), {round_to(precision, sum), round_to(DType::float32, sum),
                             round_significand(dtype, quotient) + zero_point});
  }
  for (const double x : sums) {
    const double y = narrowed(x);
    // The sign of a zero is lost or kept as a zero point of 0 is added or left out.
    right.emplace_back(y + 0.0);
    if (y == 0) right.emplace_back(round_to(dtype, -0.0));
    // Cast's tables for the dtypes that have one zero differ between opsets.
    if (std::isinf(x) && format(dtype).specials == Specials::nan_for_negative_zero) {
      right.emplace_back(double{NAN});
    }
  }
}

Candidates quantized(const std::vector<double>& quotients, double zero_point, DType dtype,
                     DType precision, bool saturate) {
  const bool has_nan = is_floating(dtype) && format(dtype).specials != Specials::none;
  Candidates right;
  for (const double quotient : quotients) {
    if (std::isnan(quotient + zero_point) && !has_nan) return {};
    if (is_floating(dtype)) {
      add_quantized_floats(quotient, zero_point, dtype, precision, saturate, right);
    } else {
      right.emplace_back(quantized_integer(quotient, zero_point, dtype));
    }
  }
  return right;
}

bool is_among(const Element& x, const Candidates& right) {
  return std::ranges::any_of(right, [&](const Element& one) { return identical(one, x); });
}

/// x * scale - zero_point * scale is not the formula, but a common way to it. Each product is
/// rounded before they cancel, which is only imprecise. Without a zero point, nothing is added.
std::optional<Tolerance> with_cancellation(const std::optional<Tolerance>& strict, const Tensor& x,
                                           const Sharing& sharing, double epsilon) {
  const Tolerance base = strict.value_or(Tolerance{});
  Tolerance loose{.ulp = base.ulp};
  bool cancels = false;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double zero_point = sharing.zero_point(i);
    const double terms = (std::abs(real_at(x, i)) + std::abs(zero_point)) * sharing.scale(i);
    const bool applies = zero_point != 0 && std::isfinite(terms);
    cancels = cancels || applies;
    loose.abs.push_back(base.abs_at(i) + (applies ? epsilon * std::abs(terms) : 0));
  }
  if (!cancels) return std::nullopt;
  return loose;
}

/// The scales that the steps of (most - least) / 255 can give in float32.
std::vector<double> dynamic_scales(double least, double most) {
  if (least == most) return {1};
  const double range = round_to(DType::float32, most - least);
  const double scale = round_to(DType::float32, range / 255);
  require(std::isfinite(scale) && scale >= 2 * format(DType::float32).smallest_normal(),
          rules::dynamic_range);
  const bool is_power_of_two = scale == std::ldexp(1.0, std::ilogb(scale));
  if (is_power_of_two && scale * 255 == most - least) return {scale};
  // Two subtractions or a reciprocal make three roundings, each of up to half a step.
  std::vector<double> scales{scale};
  const std::uint64_t pattern = to_bits(DType::float32, scale);
  for (const std::uint64_t near : {pattern - 1, pattern + 1, pattern - 2, pattern + 2}) {
    scales.push_back(std::get<double>(from_bits(DType::float32, near)));
  }
  return scales;
}

}  // namespace

Int quantized_integer(double steps, double zero_point, DType dtype) {
  return static_cast<Int>(std::clamp(std::nearbyint(steps) + zero_point,
                                     static_cast<double>(lowest(dtype)),
                                     static_cast<double>(highest(dtype))));
}

Result quantize(const Tensor& x, const Quantization& by, DType dtype, const Division& division,
                bool saturate) {
  const Sharing sharing(x.shape(), by);
  Result result{.caveats = sharing.caveats()};
  bool rests_on_precision = false;
  result.outputs.push_back(one_of(dtype, x.shape(), has_all_data(x, by), [&](std::size_t i) {
    const double scale = sharing.scale(i);
    require(std::isfinite(scale) && scale != 0, rules::scale_divides);
    const auto right = [&](bool or_wider) {
      return quantized(sound_quotients(real_at(x, i), scale, division.precision, or_wider),
                       sharing.zero_point(i), dtype, division.precision, saturate);
    };
    if (!division.is_named || bits(division.precision) >= 32) return right(true);
    Candidates named = right(false);
    rests_on_precision = rests_on_precision ||
                         (!named.empty() && !std::ranges::all_of(right(true), [&](const auto& y) {
                           return is_among(y, named);
                         }));
    return named;
  }));
  if (rests_on_precision) result.caveats.push_back(&rules::division_precision);
  return result;
}

Result dequantize(const Tensor& x, const Quantization& by, DType dtype) {
  const Sharing sharing(x.shape(), by);
  const auto factor = [dtype](double value) { return rounded({DType::float64, value}, dtype); };
  bool rests_on_order = false;
  const auto element = [&](std::size_t i) {
    rests_on_order = rests_on_order || (std::isinf(sharing.scale(i)) && sharing.zero_point(i) != 0);
    return factor(real_at(x, i) - sharing.zero_point(i)) * factor(sharing.scale(i));
  };
  Expected expected = tabulated(dtype, x.shape(), has_all_data(x, by), element);
  if (has_all_data(x, by)) {
    const double epsilon = format(dtype).epsilon();
    expected.loose = with_cancellation(expected.tolerance, x, sharing, epsilon);
  }
  Result result{{std::move(expected)}, sharing.caveats()};
  if (rests_on_order) result.caveats.push_back(&rules::offset_first);
  return result;
}

Result dynamic_quantize(const Tensor& x) {
  require(x.size() > 0, rules::layer_not_empty);
  double least = 0;
  double most = 0;
  for (const double value : x.reals()) {
    require(std::isfinite(value), rules::dynamic_range);
    least = std::min(least, value);
    most = std::max(most, value);
  }
  const std::vector<double> scales = dynamic_scales(least, most);
  const auto steps = [](double value, double scale) {
    return sound_quotients(value, scale, DType::float32, true);
  };
  Candidates zero_points;
  for (const double scale : scales) {
    for (const double count : steps(-least, scale)) {
      const Int zero_point = quantized_integer(count, 0, DType::uint8);
      if (!is_among(zero_point, zero_points)) zero_points.emplace_back(zero_point);
    }
  }
  const auto element = [&](std::size_t i) {
    Candidates right;
    for (const Element& zero_point : zero_points) {
      for (const double scale : scales) {
        for (const double count : steps(x.reals()[i], scale)) {
          right.emplace_back(quantized_integer(
              count, static_cast<double>(std::get<Int>(zero_point)), DType::uint8));
        }
      }
    }
    return right;
  };
  const auto scalar = [&](DType dtype, const Candidates& right) {
    return one_of(dtype, {}, x.has_data(), [&](std::size_t /*index*/) { return right; });
  };
  return {{one_of(DType::uint8, x.shape(), x.has_data(), element),
           scalar(DType::float32, Candidates(scales.begin(), scales.end())),
           scalar(DType::uint8, zero_points)}};
}

}  // namespace tensorproof::kernels
