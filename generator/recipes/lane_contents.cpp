#include "generator/recipes/lane_contents.hpp"

#include <algorithm>
#include <cmath>

#include "generator/recipes/lane_calls.hpp"
#include "reference/dialects/meanings/reductions.hpp"

namespace tensorproof::recipes {
namespace {

using Lengths = std::vector<std::int64_t>;

/// Rewrites element `i` of the first lane.
using LaneEdit = std::function<Element(std::int64_t i, const Element& ordinary)>;

constexpr std::int64_t any_layout = -1;

/// The other lanes stay ordinary, so that a leak between lanes shows.
Draft edited(const Operator& op, Rng& rng, DType dtype, std::int64_t length, const LaneEdit& edit,
             std::int64_t layout = any_layout) {
  if (layout == any_layout) layout = rng.between(0, 4) % 4;
  const bool blurred = taste_of(op) == Taste::deviations && dtypes::half_floats.contains(dtype);
  if (blurred && length > 17) return std::nullopt;
  const Along along = laid_out(op, length, layout);
  const Tensor base = lane_values(op, rng, dtype, along);
  const Tensor x(dtype, along.shape, [&](std::size_t index) {
    Shape position = unravel(index, along.shape);
    const std::int64_t i = std::exchange(position[layout % 2 == 0 ? 1 : 0], 0);
    return ravel(position, along.shape) == 0 ? convert(edit(i, base[index]), dtype) : base[index];
  });
  return varied_call(op, rng, x, along);
}

void lane_edges(Plan& plan) {
  const Operator* op = plan.op;
  // First, in the middle, last, or as the whole lane.
  const auto placed = [op](Rng& rng, const EdgePool& edge, std::int64_t where, std::int64_t length,
                           std::int64_t pick, std::int64_t layout) {
    const std::int64_t n = length > 0 ? length : Lengths{3, 17, 35}[rng.below(3)];
    const std::size_t offset =
        edge.pool.size() != 2 || pick < 0 ? rng.below(edge.pool.size()) : pick;
    return edited(
        *op, rng, edge.dtype, n,
        [&](std::int64_t i, const Element& x) {
          return where == 3 || i == where * (n - 1) / 2 ? edge.pool[offset] : x;
        },
        layout);
  };
  const Lengths places = shapes::range(0, 3);
  plan.add("edges", placed, edge_pools({f32}), places, Lengths{5, 35}, shapes::range(0, 1),
           shapes::range(0, 3));
  plan.add("edges in each dtype", placed, edge_pools(plan.dtypes(not_f32)), Lengths{0, 2, 3},
           Lengths{0}, Lengths{-1}, Lengths{any_layout});
  plan.add("lanes of one edge", placed, edge_pools(plan.dtypes(dtypes::floats & not_f32)),
           Lengths{3}, Lengths{3}, shapes::range(0, 1), Lengths{0, 3});
  plan.add("edges in a late block", placed, edge_pools({f32}), Lengths{2}, Lengths{301, 1031},
           Lengths{0}, Lengths{3});
  plan.add(
      "edges in many lanes",
      [op](Rng& rng, const EdgePool& edge, const Along& along) {
        const Tensor base = lane_values(*op, rng, edge.dtype, along);
        const Tensor x = values::planted(rng, base, edge.pool);
        return varied_call(*op, rng, x, along);
      },
      edge_pools({f32}), std::vector{over({3, 19}, {0})});
  plan.add("edges everywhere", placed, edge_pools(plan.dtypes()), places, Lengths{2, 9, 17, 67},
           shapes::range(0, 1), Lengths{any_layout})
      .exhaustive();
  plan.add(
      "edges together",
      [op](Rng& rng, const EdgePool& edge, std::int64_t length) {
        const std::size_t offset = rng.below(edge.pool.size());
        if (length == 0) {
          return varied_call(*op, rng, Tensor::of(edge.dtype, {}, {edge.pool[offset]}), {});
        }
        return edited(*op, rng, edge.dtype, length, [&](std::int64_t i, const Element& /*x*/) {
          return edge.pool[(offset + i) % edge.pool.size()];
        });
      },
      edge_pools(plan.dtypes()), Lengths{0, 4});
  // A kernel that stops at the first may miss the second.
  const std::vector<double> specials{0.0, HUGE_VAL, -HUGE_VAL, NAN};
  plan.add(
      "two edges",
      [op](Rng& rng, DType dtype, double first, double second) -> Draft {
        if (identical(first, second)) return std::nullopt;
        const std::int64_t n = rng.one_in(2) ? 5 : 17;
        return edited(*op, rng, dtype, n, [&](std::int64_t i, const Element& x) -> Element {
          if (i == 1) return first;
          return i == n - 2 ? second : x;
        });
      },
      plan.dtypes(dtypes::full_floats), specials, specials);
}

/// A lane whose least and greatest elements have indices that 8 bits cannot hold.
Draft late_extremes(const Operator& op, Rng& rng, DType dtype, std::int64_t layout) {
  const Tensor spread = values::dense(rng, dtype, {301});
  const auto far = [&](int sign) -> Element {
    return is_inexact(dtype) ? Element(sign * 64.0) : (sign < 0 ? lowest(dtype) : highest(dtype));
  };
  const auto edit = [&](std::int64_t i, const Element& /*x*/) -> Element {
    if (i == 270 || i == 299) return far(i == 270 ? -1 : 1);
    return kind(dtype) == Kind::unsigned_integer ? spread.integers()[i] + 1 : spread[i];
  };
  return edited(op, rng, dtype, 301, edit, layout);
}

/// Past what a count, an index or a sum holds if it is as narrow as the elements, or twice as wide.
void long_lanes(Plan& plan) {
  const Operator* op = plan.op;
  const Taste taste = taste_of(*op);
  if (taste == Taste::order) {
    const auto draft = [op](Rng& rng, DType dtype, std::int64_t layout) {
      return late_extremes(*op, rng, dtype, layout);
    };
    plan.add("long in each dtype", draft, plan.dtypes(), Lengths{0, 3});
  } else if (taste == Taste::sums || taste == Taste::counts) {
    const auto near_the_limit = [op](Rng& rng, DType dtype, bool negative) -> Draft {
      if (negative && lowest(dtype) == 0) return std::nullopt;
      return edited(*op, rng, dtype, 521, [&](std::int64_t i, const Element& /*x*/) {
        return Element((negative ? lowest(dtype) + (i % 3) : highest(dtype) - (i % 3)));
      });
    };
    const DTypes narrow = (dtypes::integers - DTypes{DType::int64, DType::uint64});
    plan.add("long in each dtype", near_the_limit, plan.dtypes(narrow | DTypes{DType::boolean}),
             Lengths{0, 1})
        .valid_only();
  }
  if (taste != Taste::counts) return;
  plan.add(
      "large counts",
      [op](Rng& rng, DType dtype) {
        return edited(*op, rng, dtype, 2051, [](auto /*i*/, const auto& /*x*/) { return 1.0; }, 3);
      },
      plan.dtypes(dtypes::half_floats | DTypes{DType::boolean}));
}

/// All elements of a lane lie near `offset`, which is negative for some.
void offset_classes(Plan& plan) {
  const auto shifted = [op = plan.op](Rng& rng, DType dtype, double offset, std::int64_t length) {
    if (!is_floating(dtype) ? std::abs(offset) > 100 : std::abs(offset) > format(dtype).largest()) {
      return Draft();
    }
    return edited(*op, rng, dtype, length, [&](std::int64_t /*i*/, const Element& x) {
      return std::get<double>(convert(x, DType::float64)) + offset;
    });
  };
  const Taste taste = taste_of(*plan.op);
  if (taste == Taste::order) {  // a maximum that starts from 0, or a minimum
    plan.add("of one sign", shifted, plan.dtypes(dtypes::signed_integers | dtypes::floats),
             std::vector{-80.0, 80.0}, Lengths{9});
  } else if (taste == Taste::exponentials) {
    plan.add("offsets", shifted, plan.dtypes(dtypes::floats),
             std::vector{16.0, -24.0, 96.0, -128.0, 768.0, -3e4, 3e8, -1e30}, Lengths{9});
    plan.add("gradients at offsets", shifted, plan.dtypes(dtypes::full_floats),
             std::vector{96.0, -128.0}, Lengths{3})
        .in(Mode::grad);
  } else if (taste == Taste::deviations) {
    plan.add("offsets", shifted, std::vector{f32}, std::vector{1e3, -3e4}, Lengths{3, 5, 17});
    plan.add("wide offsets", shifted, std::vector{DType::float64}, std::vector{1e9, -1e12},
             Lengths{3, 5, 17});
  }
}

/// No one shift serves every prefix of a steep lane, and a narrow running sum stalls on a flat one.
void ramp_classes(Plan& plan) {
  if (plan.op->meaning.kernel != "cumulative_logsumexp") return;
  plan.add(
      "ramps",
      [op = plan.op](Rng& rng, DType dtype, double slope, std::int64_t length) {
        return edited(*op, rng, dtype, length, [&](std::int64_t i, const Element& /*x*/) {
          return slope * static_cast<double>(i);
        });
      },
      plan.dtypes(), std::vector{0.0, 0.125, 24.0, 128.0, -128.0}, Lengths{3, 9, 300});
}

void lanes_to_taste(Plan& plan) {
  const Operator* op = plan.op;
  const Taste taste = taste_of(*op);
  plan.add(
      "dense",
      [op, taste](Rng& rng, DType dtype, std::int64_t layout) {
        const Along along = laid_out(*op, 3, layout);
        const Tensor dense = values::dense(rng, dtype, along.shape);
        // Integers as wide as a sum or a square of them allows.
        const int width = bits(dtype) * (taste == Taste::products ? 3 : 0) / 4;
        const bool squares =
            op->meaning.kernel == "reduce_l2" || op->meaning.kernel == "reduce_sum_square";
        const Int divisor = Int{1} << (squares ? (bits(dtype) / 2) : std::max(width - 4, 1));
        const Tensor x(dtype, along.shape, [&](std::size_t i) -> Element {
          if (is_integer(dtype)) return dense.integers()[i] / divisor;
          return taste == Taste::positive_sums && is_floating(dtype) ? std::abs(dense.reals()[i])
                                                                     : dense[i];
        });
        return varied_call(*op, rng, x, along);
      },
      plan.dtypes(), Lengths{0, 1});
  const auto with_zeros = [op](Rng& rng, DType dtype, std::int64_t every, std::int64_t length) {
    return edited(*op, rng, dtype, length, [&](std::int64_t i, const Element& x) {
      return i % every == 1 ? Element(0.0) : x;
    });
  };
  const auto tied = [op](Rng& rng, DType dtype, std::int64_t length, std::int64_t layout) {
    const Along along = laid_out(*op, length, layout);
    const Tensor x = tied_values(rng, dtype, along.shape);
    return varied_call(*op, rng, x, along);
  };
  if (taste == Taste::products) {
    plan.add("zeros", with_zeros, plan.dtypes(), Lengths{2}, Lengths{5});
    plan.add("gradients at zeros", with_zeros, plan.dtypes(dtypes::floats), Lengths{2, 9},
             Lengths{2, 4, 5})
        .in(Mode::grad);
  } else if (taste == Taste::order) {
    plan.add("ties", tied, std::vector{f32}, Lengths{3, 5, 9, 17, 33, 65}, shapes::range(0, 3));
    plan.add("ties in each dtype", tied, plan.dtypes(not_f32), Lengths{6, 33}, Lengths{0, 1});
    plan.add("gradients at ties", tied, plan.dtypes(dtypes::floats), Lengths{4},
             shapes::range(0, 3))
        .in(Mode::grad);
    const auto tied_across = [op](Rng& rng, const Along& along, std::int64_t choice) {
      const Tensor x = tied_values(rng, f32, along.shape);
      Draft arguments = varied_call(*op, rng, x, along);
      if (arguments) choose_flag(*op, roles::last_of_ties, choice, *arguments);
      return arguments;
    };
    // A kernel merges the winners of blocks, or runs across many lanes at once.
    plan.add("ties in long or many lanes", tied_across,
             std::vector{over({2, 131}, {1}), over({301}, {0}), over({5, 19}, {0}),
                         over({2, 4, 35}, {1}), over({19, 5}, {1})},
             Lengths{0, 2});
    const std::vector<Along> several{{{4, 4}}, over({4, 2, 4}, {0, 2}), over({2, 4, 4}, {-1, 1})};
    plan.add("ties over several axes", tied_across, several, Lengths{0});
    plan.add("gradients at ties over several axes", tied_across, several, Lengths{0, 1})
        .in(Mode::grad);
  }
  plan.add(
      "neighbours",  // integers that a detour through floats makes equal
      [op](Rng& rng, DType dtype, std::int64_t length) {
        const Int base = highest(dtype) / 64;
        return edited(*op, rng, dtype, length, [&](std::int64_t i, const Element& x) -> Element {
          return taste_of(*op) == Taste::products && i > 0 ? x : Element(base - ((i * 5 + 2) % 7));
        });
      },
      plan.dtypes({DType::int32, DType::int64, DType::uint32, DType::uint64}), Lengths{2, 7});
}

}  // namespace

void lane_contents(Plan& plan) {
  lane_edges(plan);
  long_lanes(plan);
  offset_classes(plan);
  ramp_classes(plan);
  lanes_to_taste(plan);
}

}  // namespace tensorproof::recipes
