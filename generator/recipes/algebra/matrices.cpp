#include <numeric>

#include "generator/recipes/recipes.hpp"
#include "generator/recipes/scaled_draws.hpp"
#include "reference/dialects/meanings/algebra.hpp"

namespace tensorproof::recipes {
namespace {

enum class Structure : std::uint8_t {
  dominant,
  general,
  permuted,
  upper,
  lower,
  permutation,
  symmetric,
  repeated_row,
  zero_column,
  tiny_pivot,
};

/// Element (i, j) of a matrix of that structure, from drawn ones. A dominant diagonal keeps the
/// matrix far from singular, and so the bound sharp, at any order.
double structured(Structure structure, std::span<const double> drawn, std::int64_t n,
                  std::int64_t i, std::int64_t j) {
  using enum Structure;
  if (structure == symmetric && i > j) std::swap(i, j);
  if (structure == repeated_row && i == n - 1) i = 0;
  const double x = drawn[(i * n) + j];
  if (structure == general || structure == repeated_row) return x / 4;
  if (structure == zero_column) return j == n / 2 ? 0 : x / 4;
  if (structure == tiny_pivot) return i + j == 0 ? x * 0x1p-11 : x / 4;
  if (i == j) return std::copysign(1 + (std::abs(x) / 8), x);
  const bool zero =
      structure == permutation || (structure == upper && i > j) || (structure == lower && i < j);
  return zero ? 0 : x / static_cast<double>(std::bit_ceil(static_cast<std::uint64_t>(4 * n)));
}

Tensor square_matrices(Draw& draw, Shape shape, std::int64_t n, Structure structure, double gain) {
  const std::size_t count = element_count(shape);
  shape.insert(shape.end(), {n, n});
  Tensor drawn = draw.data(shape);
  if (!is_floating(drawn.dtype())) return drawn;
  std::vector<Element> elements;
  for (std::size_t m = 0; m < count; ++m) {
    Shape rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    if (structure == Structure::permuted || structure == Structure::permutation) {
      draw.rng().shuffle(rows);
    }
    for (std::int64_t i = 0; i < n * n; ++i) {
      const auto own = drawn.reals().subspan(m * n * n);
      elements.emplace_back(gain * structured(structure, own, n, rows[i / n], i % n));
    }
  }
  return Tensor::of(drawn.dtype(), shape, elements);
}

Draft determinant_call(Draw& draw) {
  const auto n = draw.among<std::int64_t>("order", {3, 0, 1, 2, 4, 5, 8, 9, 17});
  const auto batch = draw.among<Shape>("batch", {{}, {1}, {3}, {2, 3}, {0}, {2, 1, 2}});
  const auto structure = static_cast<Structure>(draw.level("structure", 10));
  const auto gain = draw.among<double>("scale", {1, 0.125, 4});
  draw.is_whole();
  if (element_count(batch) * n * n > 400) return std::nullopt;
  draw.add(square_matrices(draw, batch, n, structure, gain));
  return draw.done();
}

void determinant_classes(Plan& plan) {
  plan.add(
      "every permutation",
      [](Rng& /*rng*/, std::int64_t count) {
        Shape columns{0, 1, 2, 3};
        for (std::int64_t i = 0; i < count; ++i) std::ranges::next_permutation(columns);
        return Arguments{{Tensor(f32, {4, 4}, [&](std::size_t i) {
          return std::cmp_equal(columns[i / 4], i % 4) ? static_cast<double>(1 + (i % 4)) : 0.0;
        })}};
      },
      shapes::range(0, 23));
  // Elimination without an exchange of rows divides by the first, and loses the rest.
  plan.add(
      "small first pivots",
      [](Rng& /*rng*/, DType dtype, double pivot) {
        return Arguments{
            {Tensor::of(dtype, {3, 3}, {pivot, 1.0, 1.0, 1.0, 0.25, -1.0, 0.5, 2.0, 0.125})}};
      },
      plan.dtypes(dtypes::full_floats), std::vector{0.0, 1e-5, 1e-20});
  plan.add(
      "large orders",
      [op = plan.op](Rng& rng, DType dtype, std::int64_t n, Structure structure) {
        Draw draw(*op, rng, {}, false, dtype);
        return Arguments{{square_matrices(draw, {}, n, structure, 1)}};
      },
      plan.dtypes(dtypes::full_floats), Shape{16, 33},
      std::vector{Structure::dominant, Structure::permuted});
}

/// Any group, one for all tokens, or one for all of a token's selections.
Tensor selected_groups(Draw& draw, const Shape& shape, std::int64_t groups) {
  const DType dtype = draw.whether("int32 indices") ? DType::int32 : DType::int64;
  const std::size_t level = draw.level("routing", 3);
  if (level < 2) {
    return drawing::between(draw.rng(), dtype, shape, level == 0 ? 0 : groups - 1, groups - 1);
  }
  return {dtype, shape, [&](std::size_t i) { return Int{unravel(i, shape)[0] % groups}; }};
}

Draft grouped_matmul_call(Draw& draw) {
  const auto rows = draw.among<std::int64_t>("tokens", {4, 1, 9, 0});
  const auto selections = draw.among<std::int64_t>("selections", {2, 1, 5, 0});
  const auto groups = draw.among<std::int64_t>("groups", {3, 1, 8});
  const auto inner = draw.among<std::int64_t>("inner", {3, 1, 8, 17, 33, 0});
  const auto columns = draw.among<std::int64_t>("columns", {2, 1, 3, 9, 17, 0});
  const Value flag = draw.choose(roles::algebra::transposed_groups, {Value(), Int{1}, Int{0}});
  const bool transposed = flag.is<Int>() && flag.as<Int>() != 0;
  draw.add(draw.data({rows, inner}));
  draw.add(draw.weights(transposed ? Shape{groups, columns, inner} : Shape{groups, inner, columns},
                        inner));
  draw.add(selected_groups(draw, {rows, selections}, groups));
  if (draw.whether("bias")) draw.add(draw.data({groups, columns}));
  if (std::max(groups, rows * selections) * inner * columns > 4500) return std::nullopt;
  return draw.done();
}

}  // namespace

Recipe determinant() { return by_options<determinant_call, determinant_classes>(); }
Recipe grouped_matmul() { return by_options<grouped_matmul_call>(); }

}  // namespace tensorproof::recipes
