#include "reference/kernels/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/kernels/broadcast.hpp"
#include "reference/kernels/gradient.hpp"

namespace tensorproof {
namespace {

/// The sign of a NaN that an operation makes differs between processors.
Element held_as(const Element& element, DType dtype) {
  const auto plain = [](double x) -> double { return std::isnan(x) ? NAN : x; };
  if (const auto* real = std::get_if<double>(&element)) return convert(plain(*real), dtype);
  const auto* z = std::get_if<Complex>(&element);
  return convert(z != nullptr ? Complex(plain(z->real()), plain(z->imag())) : element, dtype);
}

/// Gathers what is admitted for each element into one expected tensor.
class Tally {
 public:
  Tally(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
    values_.reserve(element_count(shape_));
    bounds_.reserve(values_.capacity());
  }

  /// The first way to compute an element gives its value and its budget in ULP.
  void add(std::size_t index, const Admitted& admitted, DType working) {
    const DType held = dtype_ == DType::boolean ? dtype_ : working;
    const Element value = held_as(admitted.value, held);
    if (index == values_.size()) {
      values_.push_back(held == dtype_ ? value : convert(value, dtype_));
      bounds_.push_back(0);
      ulp_ = std::max(ulp_, admitted.ulp);
      loose_ulp_ = std::max(loose_ulp_, admitted.loose_ulp);
    } else {
      admit(index, value);
    }
    for (const Element& other : admitted.others) admit(index, held_as(other, held));
    if (admitted.abs) {
      exact_ = false;
      bounds_[index] = std::max(bounds_[index], *admitted.abs);
    }
    note(admitted.caveat);
    if (is_integer(dtype_) && value != admitted.value) note(&rules::integer_wraps);
  }

  Result result() {
    Expected expected{Tensor(dtype_, shape_, [&](std::size_t i) { return values_[i]; })};
    expected.choices = choices_;
    for (std::size_t i = 0; i < bounds_.size(); ++i) {
      if (std::isfinite(bounds_[i])) continue;
      expected.choices[i] = {};
      bounds_[i] = 0;
    }
    if (std::ranges::adjacent_find(bounds_, std::not_equal_to()) == bounds_.end()) {
      bounds_.resize(ulp_ > 0 && bounds_.front() == 0 ? 0 : 1);
    }
    if (!exact_) expected.tolerance = Tolerance{ulp_, bounds_};
    if (loose_ulp_ > ulp_) expected.loose = Tolerance{loose_ulp_, bounds_};
    return {{std::move(expected)}, caveats_};
  }

 private:
  void admit(std::size_t index, const Element& computed) {
    const Element element = convert(computed, dtype_);
    if (identical(element, values_[index])) return;
    auto& choices = choices_.try_emplace(index, 1, values_[index]).first->second;
    const auto same = [&](const Element& choice) { return identical(choice, element); };
    if (std::ranges::none_of(choices, same)) choices.push_back(element);
  }

  void note(const Rule* caveat) {
    if (caveat != nullptr && std::ranges::count(caveats_, caveat) == 0) caveats_.push_back(caveat);
  }

  DType dtype_;
  Shape shape_;
  std::vector<Element> values_;
  std::map<std::size_t, std::vector<Element>> choices_;
  std::vector<double> bounds_;
  std::vector<const Rule*> caveats_;
  double ulp_ = 0;
  double loose_ulp_ = 0;
  bool exact_ = true;
};

}  // namespace

Admitted admitted(const Bounded& exact) {
  const Expected settled = settle(exact.dtype, {}, std::span(&exact, 1));
  const double bound = settled.tolerance.value_or(Tolerance()).abs_at(0);
  return {.value = settled.value.as<Tensor>()[0],
          .abs = settled.choices.empty() ? bound : HUGE_VAL};
}

Admitted BinaryKernel::operator()(const Element& a, const Element& b, DType dtype) const {
  if (is_complex(dtype)) return on_complex(std::get<Complex>(a), std::get<Complex>(b), dtype);
  if (is_floating(dtype)) return on_reals(std::get<double>(a), std::get<double>(b), dtype);
  return on_integers(std::get<Int>(a), std::get<Int>(b), dtype);
}

namespace kernels {

Result elementwise(const ElementRule& rule, std::span<const Converted> ways, DType dtype) {
  std::optional<Tally> tally;
  std::vector<Element> elements;
  for (const Converted& way : ways) {
    const std::vector<Tensor> operands = broadcast_together(way.operands);
    const Shape& shape = operands.front().shape();
    if (!std::ranges::all_of(operands, &Tensor::has_data)) return exactly(Tensor(dtype, shape));
    if (!tally) tally.emplace(dtype, shape);
    for (std::size_t i = 0; i < operands.front().size(); ++i) {
      elements.clear();
      for (const Tensor& operand : operands) elements.push_back(operand[i]);
      tally->add(i, rule(elements, way.working), way.working);
    }
  }
  return tally ? tally->result() : Result();
}

Result elementwise(const BinaryKernel& kernel, std::span<const Converted> ways, DType dtype) {
  const bool real = is_floating(dtype) ? kernel.on_reals != nullptr : kernel.on_integers != nullptr;
  require(is_complex(dtype) ? kernel.on_complex != nullptr : real, rules::promoted_kind);
  const auto rule = [&](std::span<const Element> pair, DType working) {
    return kernel(pair[0], pair[1], working);
  };
  return elementwise(rule, ways, kernel.gives_bool ? DType::boolean : dtype);
}

BinaryKernel listed(BinaryKernel kernel) {
  const auto required = [](const auto& function) {
    return [function](auto a, auto b, DType dtype) {
      Admitted result = function(a, b, dtype);
      if (result.caveat == &rules::unlisted_operands) result.caveat = nullptr;
      return result;
    };
  };
  if (kernel.on_integers) kernel.on_integers = required(kernel.on_integers);
  if (kernel.on_reals) kernel.on_reals = required(kernel.on_reals);
  return kernel;
}

BinaryKernel either_zero(BinaryKernel kernel) {
  kernel.on_reals = [signed_zero = kernel.on_reals](double a, double b, DType dtype) {
    Admitted result = signed_zero(a, b, dtype);
    if (a != 0 && result.value == Element(0.0)) {
      result.value = 0.0;
      result.others.emplace_back(-0.0);
    }
    return result;
  };
  return kernel;
}

Bounded operand_in(const Element& element, DType dtype) {
  const double nearest = std::get<double>(convert(element, DType::float64));
  const Int* integer = std::get_if<Int>(&element);
  if (integer == nullptr && round_to(dtype, nearest) == nearest) return {dtype, nearest};
  const Int rest = integer != nullptr ? *integer - static_cast<Int>(nearest) : 0;
  Bounded exact{DType::float64, nearest};
  if (rest != 0) exact.value += static_cast<double>(rest);
  if (dtypes::half_floats.contains(dtype)) exact = rounded(exact, DType::float32);
  return rounded(exact, dtype);
}

Bounded no_derivative(DType dtype) { return {dtype, 0, HUGE_VAL}; }

Outputs elementwise_gradient(const ElementGradient& gradient, const List& operands,
                             const Tensor& cotangent) {
  std::vector<Tensor> values;
  std::vector<Tensor> inputs;  // a scalar has no gradient, like a tensor of integers
  for (const Value& operand : operands) {
    values.push_back(as_tensor(operand));
    inputs.push_back(is_scalar(operand) ? Tensor(DType::int64, {}) : values.back());
  }
  Gradients gradients(inputs);
  const auto positions = broadcast_together(gradients.positions());
  values = broadcast_together(values);
  std::vector<Bounded> elements;
  for (std::size_t i = 0; i < cotangent.size(); ++i) {
    elements.clear();
    for (const Tensor& x : values) elements.push_back(operand_in(x[i], cotangent.dtype()));
    const std::vector<Bounded> terms = gradient(elements, bounded_at(cotangent, i));
    for (std::size_t k = 0; k < terms.size(); ++k) {
      gradients.add(positions[k].integers()[i], terms[k]);
    }
  }
  return gradients.totals();
}

}  // namespace kernels
}  // namespace tensorproof
