#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/movement.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/narrow/narrow_cast.hpp"

namespace tensorproof::onnx {
namespace {

using kernels::CastOverflow;
using meanings::with_caveat;
using parameters::keyword, parameters::operand;

const Rule float8_options{"onnx.options-of-8-bit-floats", Force::may_refuse,
                          "saturate and round_mode change no cast to another dtype than an 8-bit "
                          "float, if they are taken."};

DType cast_target(const Arguments& given) { return given.dtype_or(given.tensors().back().dtype()); }

bool sets_idle_options(const Arguments& given) {
  const bool to_scale = cast_target(given) == DType::float8_e8m0fnu;
  const bool to_float8 = to_scale || dtypes::float8s.contains(cast_target(given));
  return (!to_float8 && !given.value_or(roles::saturate, true)) ||
         (!to_scale && given.has(roles::round_mode) && given.word(roles::round_mode) != "up");
}

/// Before opset 24, an infinity does not saturate in the dtypes that have one zero.
Meaning cast_by_tables(bool infinity_saturates) {
  Meaning meaning = meanings::cast(CastOverflow::specified);
  meaning.forward = [infinity_saturates, wide = meaning.forward](const Arguments& given) {
    const DType dtype = cast_target(given);
    if (!is_narrow(dtype)) return wide(given);
    Narrowing how{given.value_or(roles::saturate, true), infinity_saturates};
    if (dtype == DType::float8_e8m0fnu) {
      how.rounding = chosen<PowerRounding>(given.word(roles::round_mode),
                                           {{"up", PowerRounding::up},
                                            {"down", PowerRounding::down},
                                            {"nearest", PowerRounding::nearest}});
    }
    return kernels::narrow_cast(given.tensor(), dtype, how);
  };
  return with_caveat(float8_options, sets_idle_options, meaning);
}

Result bitcast(const Arguments& given) {
  return kernels::bitcast(given.tensor(), given[Role::dtype].as<DType>());
}

}  // namespace

std::vector<Operator> casts() {
  const Parameter input = operand("input");
  const Parameter like = operand("target_type");
  const Parameter to = keyword("to", Role::dtype, Form::dtype_code);
  const Parameter saturate = keyword("saturate", roles::saturate, Form::flag_code, true);
  const Parameter round_mode =
      keyword("round_mode", roles::round_mode, Form::word, std::string("up"));
  const Meaning cast = cast_by_tables(true);
  const Meaning cast_before_24 = cast_by_tables(false);
  return {
      {"BitCast", with_narrow(all_at({26}), 19), {input, to}, {families::cast, "bitcast", bitcast}},
      {"Cast", all_at({9}), {input, to}, meanings::cast(CastOverflow::customary)},
      {"Cast", all_at({13}), {input, to}, cast},
      {"Cast", with_narrow(all_at({19, 21, 23}), 19), {input, to, saturate}, cast_before_24},
      {"Cast", with_narrow(all_at({24, 25, 28}), 19), {input, to, saturate, round_mode}, cast},
      {"CastLike", all_at({15}), {input, like}, cast},
      {"CastLike", with_narrow(all_at({19, 21, 23}), 19), {input, like, saturate}, cast_before_24},
      {"CastLike", with_narrow(all_at({24, 25}), 19), {input, like, saturate, round_mode}, cast},
  };
}

}  // namespace tensorproof::onnx
