#include "reference/kernels/sequence/gated_unit.hpp"

#include <cmath>

#include "reference/kernels/gradient.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {

Result gated_unit(const UnaryKernel& activation, const Tensor& gate, const Tensor& linear,
                  bool in_float32) {
  const DType dtype = gate.dtype();
  checks::shaped(linear, gate.shape());
  if (!checks::have_data({gate, linear})) return exactly(Tensor(dtype, gate.shape()));
  const DType working = in_float32 && dtypes::half_floats.contains(dtype) ? DType::float32 : dtype;
  Result result{.caveats = checks::finite({linear})};
  Tolerance loose;
  Expected product = tabulated(dtype, gate.shape(), true, [&](std::size_t i) -> Bounded {
    const double a = gate.reals()[i];
    const double b = linear.reals()[i];
    // What is only imprecise or a caveat in the activation alone is so in the product too.
    const Image alone = activation.on_reals(a, dtype);
    if (alone.caveat != nullptr) result.caveats.push_back(alone.caveat);
    const Leeway rough = alone.loose.value_or(Leeway{});
    const double slack = (rough.abs + alone.tolerance.value_or(Leeway{}).abs) * std::abs(b);
    loose.ulp = std::max(loose.ulp, 2 * rough.ulp);
    loose.abs.push_back(std::isfinite(slack) ? slack : 0);
    if (std::isnan(a)) return {dtype, a};
    // The gate may meet the other operand before it meets its own sigmoid.
    const bool overflows = std::isfinite(b) && std::isinf(round_to(dtype, a * b));
    if (alone.choices || (overflows && std::isfinite(a))) return {dtype, 0, HUGE_VAL};
    const Bounded activated = activation.formula({working, a});
    const Bounded narrowed = working == dtype ? activated : rounded(activated, dtype);
    if (std::isinf(b) && narrowed.error >= abs(narrowed.value)) return {dtype, 0, HUGE_VAL};
    return narrowed * bounded_at(linear, i);
  });
  if (gate.size() > 0) product.loose = std::move(loose);
  result.outputs = {std::move(product)};
  return result;
}

}  // namespace tensorproof::kernels
