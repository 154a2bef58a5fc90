#include "reference/kernels/scans.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace tensorproof::kernels {
namespace {

__extension__ using Unsigned = unsigned __int128;

Whole whole(Int value, bool wraps) {
  return {value, wraps ? Whole::Doubt::wraps : Whole::Doubt::none};
}

bool overflows(const Real& size, DType dtype) { return !std::isfinite(size.to(dtype)); }

Wholes integer_sums(const Integers& x, DType dtype) {
  Wholes sums(1);
  Int positive = 0;
  Int negative = 0;
  for (const Int term : x) {
    (term < 0 ? negative : positive) += term;
    sums.push_back(
        whole(positive + negative, positive > highest(dtype) || negative < lowest(dtype)));
  }
  return sums;
}

Row real_sums(const Row& x, DType dtype) {
  const FloatFormat numbers = format(dtype);
  const Real rounding = Real(1) + numbers.unit_roundoff();
  Row sums{{dtype, 0}};
  Real magnitude;
  Real growth = 1;
  double flushed = 0;
  long last_bit = INT_MAX / 2;
  std::size_t terms = 0;
  for (const Bounded& term : x) {
    if (term.value.is_finite() && term.value != 0) {
      magnitude += abs(term.value);
      flushed += flush_loss(term.value, dtype);
      last_bit = std::min(last_bit, term.value.last_bit());
      if (terms++ > 0) growth = growth * rounding;
    }
    const bool exact = last_bit >= numbers.min_exponent() &&
                       magnitude <= std::ldexp(1.0, static_cast<int>(last_bit) + numbers.precision);
    const Real error = exact || terms == 1 ? Real(0) : ((growth - 1) * magnitude) + flushed;
    sums.push_back({dtype, sums.back().value + term.value,
                    overflows(magnitude + error, dtype) ? Real(HUGE_VAL) : error});
  }
  return sums;
}

Row sums_gradient(const Row& x, const Row& cotangent) {
  Row sums = real_sums({cotangent.rbegin(), cotangent.rend() - 1}, x.front().dtype);
  return {sums.rbegin(), sums.rend() - 1};
}

Wholes integer_products(const Integers& x, DType dtype) {
  Wholes products{{1}};
  Int size = 1;  // without the zeros, which may come last
  bool beyond = false;
  std::size_t factors = 0;
  for (const Int factor : x) {
    if (factor != 0 && factor != 1) {
      beyond = beyond || __builtin_mul_overflow(size, factor < 0 ? -factor : factor, &size) ||
               size > highest(dtype);
      ++factors;
    }
    const auto low_bits = static_cast<std::uint64_t>(static_cast<Unsigned>(products.back().value) *
                                                     static_cast<Unsigned>(factor));
    products.push_back(whole(wrap_to(dtype, low_bits), beyond && factors > 1));
  }
  return products;
}

/// How large and how small a product of some of the factors can be.
struct Reach {
  Real large = 1;
  Real small = 1;
  bool zero = false;
  bool infinite = false;

  void take(const Real& size) {
    if (!size.is_finite()) {
      infinite = true;
    } else if (size == 0) {
      zero = true;
    } else if (size > 1) {
      large = large * size;
    } else {
      small = small * size;
    }
  }
  [[nodiscard]] bool underflows(DType dtype) const {
    return small < 2 * format(dtype).smallest_normal();
  }
};

/// The error of a product of two factors or more, of which each order loses up to `relative`.
Real product_error(const Real& value, const Reach& reach, const Real& relative, DType dtype) {
  const bool comes_back = reach.small < 1 || reach.zero;
  if (comes_back && overflows(reach.large * (relative + 1), dtype)) return HUGE_VAL;
  if (reach.infinite && reach.underflows(dtype)) return HUGE_VAL;
  if (reach.infinite || reach.zero) return 0;
  const double flushed = reach.underflows(dtype) ? 2 * format(dtype).smallest_normal() : 0;
  return (abs(value) * relative) + (reach.large * flushed);
}

Row real_products(const Row& x, DType dtype) {
  const Real rounding = Real(1) + format(dtype).unit_roundoff();
  Row products{{dtype, 1}};
  Reach reach;
  Real growth = 1;
  Real odd_part = 1;  // while this fits the significand, every order is exact
  std::size_t factors = 0;
  for (const Bounded& factor : x) {
    const Real size = abs(factor.value);
    reach.take(size);
    if (size != 1 && factors++ > 0) growth = growth * rounding;
    if (size.is_finite() && size != 0) {
      odd_part = odd_part * size / std::ldexp(1.0, static_cast<int>(size.last_bit()));
    }
    const Real value = products.back().value * factor.value;
    const Real relative = odd_part < std::ldexp(1.0, format(dtype).precision) ? 0 : growth - 1;
    products.push_back(
        {dtype, value, factors > 1 ? product_error(value, reach, relative, dtype) : 0});
  }
  return products;
}

/// One complex product is off by at most sqrt(5) u of its modulus (Brent, Percival and
/// Zimmermann). Libraries differ on the product of parts that are not finite, unless all are NaN.
ComplexRow complex_products(const ComplexRow& x, DType part) {
  const Real rounding = Real(1) + (2.25 * format(part).unit_roundoff());
  ComplexRow products{{{part, 1}, {part, 0}}};
  Reach reach;
  Real growth = 1;
  Real modulus = 1;
  bool all_nan = true;
  for (const auto& [real, imaginary] : x) {
    all_nan = all_nan && std::isnan(real.value.ceiling()) && std::isnan(imaginary.value.ceiling());
    if (all_nan) {
      reach.infinite = true;
      products.push_back({{part, NAN}, {part, NAN}});
      continue;
    }
    const Real size = Real::apply(mpfr_hypot, real.value, imaginary.value);
    reach.take(size);
    modulus = modulus * size;
    const bool turns_only = size == 1 && (real.value == 0 || imaginary.value == 0);
    if (!turns_only) growth = growth * rounding;
    const Real flushed = reach.large * (4 * format(part).smallest_normal());
    const Real error = reach.infinite || overflows(reach.large * growth * 2, part)
                           ? Real(HUGE_VAL)
                           : (modulus * (growth - 1)) + flushed;
    const Real a = products.back().real.value;
    const Real b = products.back().imaginary.value;
    products.push_back({{part, (a * real.value) - (b * imaginary.value), error / 2},
                        {part, (a * imaginary.value) + (b * real.value), error / 2}});
  }
  return products;
}

/// The bound also admits dividing each product by the element, as is done where none is zero.
Row products_gradient(const Row& x, const Row& cotangent) {
  const DType dtype = x.front().dtype;
  Reach reach;
  Real weight = 1;
  Real lightest = 1;
  for (const Bounded& factor : x) reach.take(abs(factor.value));
  for (const Bounded& g : cotangent) {
    weight += abs(g.value);
    if (g.value != 0) lightest = std::min(lightest, abs(g.value));
  }
  reach.take(lightest);
  Row gradient(x.size(), unjudged(dtype));
  if (reach.infinite || reach.underflows(dtype) || overflows(reach.large * weight * 2, dtype)) {
    return gradient;
  }
  const Row before = real_products(x, dtype);
  const Real relative = drift((2 * x.size()) + 2, dtype);
  Real after;
  Real magnitude;
  for (std::size_t i = x.size(); i-- > 0;) {
    after += cotangent[i + 1].value;
    magnitude += abs(cotangent[i + 1].value);
    gradient[i] = {dtype, before[i].value * after, abs(before[i].value) * magnitude * relative};
    after = after * x[i].value;
    magnitude = magnitude * abs(x[i].value);
  }
  return gradient;
}

/// log(exp(a) + exp(b))
Real joined_logs(const Real& a, const Real& b) {
  if (a.is_finite() && b.is_finite()) return max(a, b) + log1p(exp(-abs(a - b)));
  return std::isnan(a.ceiling()) || std::isnan(b.ceiling()) ? Real(NAN) : max(a, b);
}

/// Each join costs an exp, a log and a rounding of its result p. That moves the whole, y, by
/// exp(p - y) times as much, and |p| exp(p - y) is at most |y| + 1, so the order does not matter.
Row real_log_sum_exps(const Row& x, DType dtype) {
  const DType running = dtype == DType::float64 ? dtype : DType::float32;
  const double functions =
      relative_budget(Elementary::exp, running) + relative_budget(Elementary::log, running);
  Row partials{{dtype, -HUGE_VAL}};
  for (const Bounded& element : x) {
    const Real value = joined_logs(partials.back().value, element.value);
    const Real join = ((abs(value) + 3) * format(running).unit_roundoff()) + functions;
    const Real error = value.is_finite() ? join * static_cast<double>(partials.size()) : 0;
    partials.push_back(rounded({running, value, error}, dtype));
  }
  return partials;
}

template <typename Lane>
Lane turned(Lane lane, bool reverse) {
  if (reverse) std::ranges::reverse(lane);
  return lane;
}

template <typename Output, typename Input>
std::function<Output(const Input&, DType)> scanned(
    const std::function<Output(const Input&, DType)>& partials, Scan which) {
  if (!partials) return {};
  return [=](const Input& x, DType dtype) {
    const Output all = partials(turned(x, which.reverse), dtype);
    return turned(Output(all.begin() + (which.initial ? 0 : 1), all.end() - (which.total ? 0 : 1)),
                  which.reverse);
  };
}

template <typename Output, typename Input>
std::function<Output(const Input&, DType)> last(
    const std::function<Output(const Input&, DType)>& partials) {
  return [=](const Input& x, DType dtype) { return Output(1, partials(x, dtype).back()); };
}

Wholes integer_differences(const Integers& x, DType dtype, std::size_t order) {
  Wholes lane;
  for (const Int value : x) lane.push_back({value});
  for (std::size_t round = 0; round < order; ++round) {
    for (std::size_t i = 0; i + 1 < lane.size(); ++i) {
      const Int exact = lane[i + 1].value - lane[i].value;
      const bool doubted = std::max(lane[i].doubt, lane[i + 1].doubt) != Whole::Doubt::none;
      lane[i] = whole(wrap_to(dtype, exact), doubted || wrap_to(dtype, exact) != exact);
    }
    lane.pop_back();
  }
  return lane;
}

Row real_differences(Row lane, std::size_t order) {
  for (std::size_t round = 0; round < order; ++round) {
    for (std::size_t i = 0; i + 1 < lane.size(); ++i) lane[i] = lane[i + 1] - lane[i];
    lane.pop_back();
  }
  return lane;
}

}  // namespace

LaneKernel partial_sums() { return {"cumulative_sum", integer_sums, real_sums, sums_gradient}; }

LaneKernel partial_products() {
  return {"cumulative_prod", integer_products, real_products, products_gradient, complex_products};
}

LaneKernel partial_log_sum_exps() {
  return {.name = "cumulative_logsumexp", .on_reals = real_log_sum_exps, .elementary = true};
}

LaneKernel scan(const LaneKernel& partials, Scan which) {
  return {partials.name,
          scanned(partials.on_integers, which),
          scanned(partials.on_reals, which),
          [=](const Row& x, const Row& cotangent) {
            Row all = turned(cotangent, which.reverse);
            if (!which.initial) all.insert(all.begin(), {x.front().dtype, 0});
            all.resize(x.size() + 1, {x.front().dtype, 0});
            return turned(partials.gradient(turned(x, which.reverse), all), which.reverse);
          },
          scanned(partials.on_complexes, which),
          partials.elementary};
}

LaneKernel total_of(std::string_view name, const LaneKernel& partials) {
  return {name, last(partials.on_integers), last(partials.on_reals),
          [=](const Row& x, const Row& cotangent) {
            Row all(x.size(), {x.front().dtype, 0});
            all.push_back(cotangent.front());
            return partials.gradient(x, all);
          },
          last(partials.on_complexes)};
}

LaneKernel differences(std::size_t order, std::size_t skipped) {
  return {"diff",
          [order](const Integers& x, DType dtype) { return integer_differences(x, dtype, order); },
          [order](const Row& x, DType /*dtype*/) { return real_differences(x, order); },
          [=](const Row& x, const Row& cotangent) {
            // The transpose of a difference is the negated difference of the lane between zeros.
            Row padded(order, {x.front().dtype, 0});
            for (const Bounded& g : cotangent) padded.push_back(order % 2 == 0 ? g : -g);
            padded.resize(padded.size() + order, {x.front().dtype, 0});
            const Row all = real_differences(padded, order);
            const auto own = std::span(all).subspan(skipped, x.size());
            return Row(own.begin(), own.end());
          }};
}

}  // namespace tensorproof::kernels
