#pragma once

#include <string>
#include <vector>

#include "generator/recipes/options.hpp"
#include "reference/dialects/meanings/sampling.hpp"

/// What the builders of operators that sample share.
namespace tensorproof::recipes {

/// Makes an option of a word. The first level leaves it out, for the default.
inline std::string choose_word(Draw& draw, Role role, std::initializer_list<const char*> words) {
  List levels(1);
  for (const char* word : words) levels.emplace_back(std::string(word));
  const Value chosen = draw.choose(role, levels);
  return chosen.is<Null>() ? "" : chosen.as<std::string>();
}

inline bool choose_flag(Draw& draw, Role role) {
  return draw.choose(role, {Value(), true}).is<bool>();
}

/// `reals`, rounded to `dtype`.
inline Tensor tensor_of_reals(DType dtype, const Shape& shape, const std::vector<double>& reals) {
  return {dtype, shape, [&](std::size_t i) { return convert(reals[i], dtype); }};
}

/// A multiple of 1 / `steps`, from `least` to `most`.
inline double fraction_between(Rng& rng, double least, double most, double steps) {
  return static_cast<double>(rng.between(static_cast<std::int64_t>(least * steps),
                                         static_cast<std::int64_t>(most * steps))) /
         steps;
}

/// Pixels that differ enough for a wrong one to show, even where an average of integers may be
/// rounded either way. Bytes stay clear of their limits, unless they are dense.
inline Tensor draw_image(Draw& draw, const Shape& shape) {
  const DType dtype = draw.dtype();
  if (!draw.is_whole() || dtype == DType::boolean) return draw.data(shape);
  const std::int64_t middle = kind(dtype) == Kind::unsigned_integer ? 128 : 0;
  return {dtype, shape, [&](std::size_t /*index*/) {
            return convert(Int{middle + draw.rng().between(-60, 60)}, dtype);
          }};
}

}  // namespace tensorproof::recipes
