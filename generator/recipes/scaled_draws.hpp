#pragma once

#include <bit>
#include <cmath>
#include <functional>

#include "generator/recipes/options.hpp"

/// Words for the builders of layers whose operands have to stay small.
namespace tensorproof::recipes::drawing {

/// `x` with `edit` of each element, rounded to its dtype. Integers stay as they are.
inline Tensor mapped(const Tensor& x, const std::function<double(double)>& edit) {
  if (!is_floating(x.dtype())) return x;
  return {x.dtype(), x.shape(),
          [&](std::size_t i) { return round_to(x.dtype(), edit(x.reals()[i])); }};
}

/// `draw.data`, divided by the first power of two that is at least `divisor`.
inline Tensor divided(Draw& draw, const Shape& shape, std::int64_t divisor) {
  const auto power = static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(divisor)));
  return mapped(draw.data(shape), [&](double x) { return x / power; });
}

/// Integers from `least` to `most`, both included.
inline Tensor between(Rng& rng, DType dtype, const Shape& shape, std::int64_t least,
                      std::int64_t most) {
  return {dtype, shape, [&](std::size_t /*index*/) { return Int{rng.between(least, most)}; }};
}

/// Each of the first `count` levels of one option.
inline std::vector<Levels> each_level(const std::string& option, std::size_t count) {
  std::vector<Levels> all(count);
  for (std::size_t level = 0; level < count; ++level) all[level][option] = level;
  return all;
}

/// Adds `rows` calls for each of `fixed`, whose other options are mixed after the first row.
inline Group& around(Plan& plan, const std::string& name, Builder build,
                     const std::vector<Levels>& fixed, std::int64_t rows) {
  Group& group = plan.add(
      name,
      [op = plan.op, build](Rng& rng, const Levels& levels, std::int64_t row) {
        Draw draw(*op, rng, levels, row > 1);
        return build(draw);
      },
      fixed, shapes::range(1, rows));
  group.keeps_blunt = false;
  return group;
}

/// The call with these levels and every other at 0, in float32 unless `dtype` is given.
inline Arguments with_levels(const Operator& op, Rng& rng, Builder build, const Levels& levels,
                             DType dtype = f32) {
  Draw draw(op, rng, levels, false, dtype);
  return build(draw).value_or(Arguments());
}

}  // namespace tensorproof::recipes::drawing
