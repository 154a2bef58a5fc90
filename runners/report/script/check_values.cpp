#include <algorithm>
#include <cmath>
#include <limits>

#include "runners/harness/compare.hpp"
#include "runners/report/script/arrays.hpp"
#include "runners/report/script/checks.hpp"

namespace tensorproof::script {
namespace {

/// The right values of each element. An empty list admits any value.
using Choices = std::map<std::size_t, std::vector<Element>>;

bool is_zero(const Element& element) { return element == Element(0.0); }

bool has_nan(const Tensor& tensor) {
  return std::ranges::any_of(tensor.reals(), [](double x) { return std::isnan(x); });
}

/// Whether every zero that is right is so with either sign.
bool ignores_zero_sign(const Tensor& want, const Choices& choices) {
  for (std::size_t i = 0; i < want.size(); ++i) {
    if (is_zero(want[i]) && !choices.contains(i)) return false;
  }
  return std::ranges::all_of(choices, [](const auto& entry) {
    const auto has = [&](double zero) {
      return std::ranges::any_of(entry.second, [&](const auto& x) { return identical(x, zero); });
    };
    return has(0.0) == has(-0.0);
  });
}

/// To the judge, infinity lies one ulp past the largest value. To NumPy it is near nothing, so it
/// becomes a choice where the tolerance reaches it.
void admit_overflow(const Tensor& want, const Tolerance& tolerance, Choices& choices) {
  const DType dtype = want.dtype();
  if (format(dtype).specials != Specials::ieee) return;
  const double largest = format(dtype).largest();
  for (std::size_t i = 0; i < want.size(); ++i) {
    const std::vector<Element> right = choices.contains(i) ? choices[i] : std::vector{want[i]};
    for (const Element& element : right) {
      for (const double edge : {largest, -largest}) {
        const double value = std::get<double>(element);
        const double distance = std::abs(edge - value) + ulp(dtype, largest);
        if (!std::isfinite(value) || distance > allowed_error(tolerance, dtype, element, i)) {
          continue;
        }
        choices.try_emplace(i, right).first->second.emplace_back(
            std::copysign(std::numeric_limits<double>::infinity(), edge));
      }
    }
  }
}

/// `want`, then tensors that hold each element's second choice, its third, and so on.
std::vector<Tensor> candidates(const Tensor& want, const Choices& choices) {
  std::size_t count = 1;
  for (const auto& [index, right] : choices) count = std::max(count, right.size());
  std::vector<Tensor> all{want};
  for (std::size_t k = 1; k < count; ++k) {
    all.emplace_back(want.dtype(), want.shape(), [&](std::size_t i) {
      const auto found = choices.find(i);
      return found != choices.end() && k < found->second.size() ? found->second[k] : want[i];
    });
  }
  return all;
}

bool allows_error(const Tolerance& tolerance) {
  return tolerance.ulp > 0 || std::ranges::any_of(tolerance.abs, [](double x) { return x > 0; });
}

std::string tolerance_in_words(const Tolerance& tolerance) {
  Words terms;
  if (tolerance.ulp > 0) terms.push_back(text(tolerance.ulp, " ULP"));
  if (!tolerance.abs.empty()) terms.emplace_back("what rounding on the way may add");
  return join(terms, ", plus ");
}

/// The error allowed to each element of `want`, the array called `name`.
std::string allowance(const Tensor& want, const std::string& name, const Tolerance& tolerance) {
  const DType dtype = want.dtype();
  if (tolerance.ulp == 0 && tolerance.abs.size() <= 1) return shortest(tolerance.abs_at(0));
  // `np.spacing` is the ulp only below the largest value.
  const bool has_spacing = is_floating(dtype) && dtype != DType::bfloat16 && !is_narrow(dtype) &&
                           std::ranges::all_of(want.reals(), [&](double x) {
                             return std::abs(x) < format(dtype).largest();
                           });
  if (has_spacing && tolerance.abs.size() <= 1) {
    return text(shortest(tolerance.ulp), " * np.spacing(np.abs(", name, ")).astype(float)",
                tolerance.abs.empty() ? "" : " + " + shortest(tolerance.abs_at(0)));
  }
  return array_literal(Tensor(DType::float64, want.shape(), [&](std::size_t i) -> Element {
    const bool finite = !is_floating(dtype) || std::isfinite(want.reals()[i]);
    return finite ? allowed_error(tolerance, dtype, want[i], i) : 0;
  }));
}

constexpr std::string_view complex_gap = R"(def gap(a, b):
    return np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, a.astype(float) - b)


)";

constexpr std::string_view complex_same = R"(def same(a, b):
    return np.where(np.isnan(b), np.isnan(a), (a == b) & (np.signbit(a) == np.signbit(b)))


)";

/// Each part of a complex number is held against its own.
std::string by_parts(std::string_view function, const std::string& name, std::string_view between) {
  return text(function, "(actual.real, ", name, ".real)", between, function, "(actual.imag, ", name,
              ".imag)");
}

/// Which elements of `actual` are near enough to those of `want`, the array called `name`.
std::string near(const Tensor& want, const std::string& name) {
  if (is_complex(want.dtype()))
    return text("np.hypot(", by_parts("gap", name, ", "), ") <= allowed");
  if (!is_floating(want.dtype())) {
    return text("np.asarray(abs(actual.astype(object) - ", name, ".astype(object)) <= allowed)");
  }
  return text("np.isclose(actual.astype(float), ", name, ".astype(float), rtol=0, atol=allowed",
              has_nan(want) ? ", equal_nan=True)" : ")");
}

std::string equal(const Tensor& want, const std::string& name, bool zero_sign_counts) {
  if (is_complex(want.dtype())) return by_parts("same", name, " & ");
  std::string same = text("actual == ", name);
  if (zero_sign_counts && std::ranges::count(want.reals(), 0.0) > 0) {
    same = text("(", same, ") & (np.signbit(actual) == np.signbit(", name, "))");
  }
  return has_nan(want) ? text("np.where(np.isnan(", name, "), np.isnan(actual), ", same, ")")
                       : same;
}

std::string admit_any_value(const Shape& shape, const Choices& choices) {
  const Tensor mask(DType::boolean, shape, [&](std::size_t i) {
    return Int{choices.contains(i) && choices.at(i).empty() ? 1 : 0};
  });
  return text("ok |= ", array_literal(mask), "  # where any value is right\n");
}

std::string require_nan_signs(const Expected& output) {
  const Tensor mask(DType::boolean, output.value.as<Tensor>().shape(),
                    [&](std::size_t i) { return Int{is_signed_nan(output, i) ? 1 : 0}; });
  if (std::ranges::count(mask.integers(), 1) == 0) return "";
  return text("signed = ", array_literal(mask), "  # where the sign of a NaN counts\n",
              "ok &= ~signed | (np.signbit(actual) == np.signbit(expected))\n");
}

/// Sets `ok` where an element is one of those that are right.
std::string match_candidates(const Tensor& want, const Choices& choices,
                             const std::optional<Tolerance>& tolerance, bool zero_sign_counts) {
  std::string out;
  for (const Tensor& candidate : candidates(want, choices)) {
    const bool first = out.empty();
    const std::string name = first ? "expected" : "also_right";
    if (!first) out += text(name, " = ", array_literal(candidate), "\n");
    if (tolerance) {
      out += text(first ? comment("Tolerance: " + tolerance_in_words(*tolerance) + ".") : "",
                  "allowed = ", allowance(candidate, name, *tolerance), "\n");
    }
    out += text(first ? "ok = " : "ok |= ",
                tolerance ? near(candidate, name) : equal(candidate, name, zero_sign_counts), "\n");
  }
  if (is_complex(want.dtype())) out.insert(0, tolerance ? complex_gap : complex_same);
  return out;
}

}  // namespace

std::string check_values(const Expected& output) {
  const auto& want = output.value.as<Tensor>();
  // A tolerance of nothing frees only the sign of a zero.
  const auto tolerance =
      output.tolerance && (allows_error(*output.tolerance) || is_complex(want.dtype()))
          ? output.tolerance
          : std::nullopt;
  Choices choices = output.choices;
  const auto is_free = [](const auto& entry) { return entry.second.empty(); };
  const auto free = static_cast<std::size_t>(std::ranges::count_if(choices, is_free));
  if (!want.has_data() || free == want.size()) return "";

  const bool zero_sign_counts = !output.tolerance && !ignores_zero_sign(want, choices);
  if (!zero_sign_counts) {
    std::erase_if(choices, [](const auto& entry) {
      return !entry.second.empty() && std::ranges::all_of(entry.second, is_zero);
    });
  }
  if (tolerance && is_floating(want.dtype())) admit_overflow(want, *tolerance, choices);

  std::string out = match_candidates(want, choices, tolerance, zero_sign_counts);
  if (free > 0) out += admit_any_value(want.shape(), choices);
  return out + require_nan_signs(output) +
         "assert ok.all(), "
         "f\"wrong value at {np.flatnonzero(~ok)}: {actual[~ok]} for {expected[~ok]}\"\n";
}

}  // namespace tensorproof::script
