#include "generator/recipes/cast.hpp"

#include <algorithm>
#include <cmath>

#include "generator/recipes/moving.hpp"
#include "generator/recipes/recipes.hpp"

namespace tensorproof::recipes {
namespace {

using moving::on, moving::Shapes, moving::some;
using values::Pool;

Arguments plain_cast(const Operator& op, Rng& rng, DType dtype) {
  const DType wide = is_complex(dtype) ? DType::complex128 : DType::float64;
  return cast_to(op, some(rng, {2, 3}, dtype), op.meaning.kernel == "bitcast" ? dtype : wide);
}

/// Each side of every integer dtype's limits, and of ties between neighbours in `to`.
std::vector<Int> boundary_integers(DType to) {
  std::vector<Int> centres{0, 2, 100};
  for (const int power : {7, 8, 11, 15, 16, 24, 31, 32, 40, 53, 63, 64}) {
    centres.push_back(Int{1} << power);
  }
  if (is_floating(to)) {
    const int precision = format(to).precision;
    for (const int power : {precision, precision + 2, 30, 62, 63}) {
      if (power < precision) continue;
      const Int half_gap = Int{1} << (power - precision);
      centres.insert(centres.end(),
                     {(Int{1} << power) + half_gap, (Int{1} << power) + 3 * half_gap});
    }
  }
  if (to == DType::float16) centres.insert(centres.end(), {65504, 65520});
  std::vector<Int> all;
  for (const Int centre : centres) {
    for (const Int near : {centre - 1, centre, centre + 1}) all.insert(all.end(), {near, -near});
  }
  return all;
}

/// Floats of `from` on each side of the points where the result in `to` changes.
Pool boundary_reals(DType from, DType to) {
  std::vector<double> centres{0.5, 1, 1.5, 2.5, 127.5, 255.5, 0x1p31, 0x1p63, 0x1p64};
  if (is_floating(to)) {
    const FloatFormat f = format(to);
    const double top_gap = ulp(to, f.largest());
    centres.insert(centres.end(),
                   {1 + f.unit_roundoff(), 1 + (3 * f.unit_roundoff()), f.largest(),
                    f.largest() + (top_gap / 2), f.largest() * 4, f.smallest_normal(),
                    f.smallest_subnormal() / 2, f.smallest_subnormal() * 1.5});
  }
  Pool all;
  for (const double centre : centres) {
    const double held = round_to(from, centre);
    if (!std::isfinite(held)) continue;
    const double gap = ulp(from, held);
    for (const double near : {held - gap, held, held + gap}) all.insert(all.end(), {near, -near});
  }
  for (const Pool& pool : values::edges(from)) all.insert(all.end(), pool.begin(), pool.end());
  return all;
}

Pool boundaries(DType from, DType to) {
  const DType real = part_dtype(from);
  Pool all = is_floating(real) ? boundary_reals(real, part_dtype(to)) : Pool();
  for (const Int integer : boundary_integers(part_dtype(to))) {
    if (is_floating(real) || wrap_to(real, integer) == integer) all.emplace_back(integer);
  }
  Pool unique;
  for (const Element& element : all) {
    Element held = convert(element, from);
    if (is_complex(from) && unique.size() % 2 == 1) {
      held = Complex(0, std::get<Complex>(held).real());
    }
    const auto same = [&](const Element& other) { return identical(other, held); };
    if (std::ranges::none_of(unique, same)) unique.push_back(held);
  }
  return unique;
}

/// Values whose casts are owed in different degrees do not share a case.
enum class Owed : std::uint8_t { fully, by_custom, if_subnormals_are_kept, not_at_all };

Owed owed(const Element& element, DType from, DType to) {
  const Tensor x = Tensor::of(from, {}, {element});
  const Result result = kernels::cast(x, to, kernels::CastOverflow::specified);
  if (!result.outputs.front().choices.empty()) return Owed::not_at_all;
  for (const Tensor& side : {parts_of(x), parts_of(result.outputs.front().value.as<Tensor>())}) {
    const auto tiny = [&](double value) { return is_subnormal(side.dtype(), value); };
    if (std::ranges::any_of(side.reals(), tiny)) return Owed::if_subnormals_are_kept;
  }
  return result.caveats.empty() ? Owed::fully : Owed::by_custom;
}

/// Whether `element` is out of the range of `to`, which some specifications settle and some do not.
bool overflows(const Element& element, DType to) {
  const Element result = convert(element, to);
  if (is_integer(to)) return element.index() == 0 && result != element;
  const auto infinite = [](const Element& x) {
    const auto z = std::get<Complex>(convert(x, DType::complex128));
    return std::isinf(z.real()) || std::isinf(z.imag());
  };
  return infinite(result) && !infinite(element);
}

struct ValueClass {
  Owed owed;
  bool overflows = false;
};

Draft at_boundaries(const Operator& op, DType from, DType to, ValueClass wanted) {
  if (is_complex(from) && !is_complex(to) && to != DType::boolean) return std::nullopt;
  const bool can_differ = wanted.owed == Owed::fully || is_inexact(from) || is_inexact(to);
  if (!can_differ || (from == to && wanted.owed != Owed::fully)) return std::nullopt;
  Pool pool;
  for (const Element& element : boundaries(from, to)) {
    if (wanted.owed == Owed::fully && overflows(element, to) != wanted.overflows) continue;
    if (owed(element, from, to) != wanted.owed) continue;
    pool.push_back(element);
    if (wanted.owed == Owed::not_at_all) pool.emplace_back(static_cast<double>(pool.size() % 100));
  }
  if (pool.empty()) return std::nullopt;
  // Each value stands in the body of a vectorized loop, and some stand in its tail as well.
  const std::int64_t length = ((std::ssize(pool) + 15) / 16 * 16) + 7;
  return cast_to(op, values::cycled(from, {length}, pool), to);
}

/// A few of the values that round, in a tensor too short for any vectorized loop.
Draft in_a_tail(const Operator& op, DType from, DType to, std::size_t part) {
  constexpr std::size_t length = 3;
  Pool pool = boundary_reals(from, to);
  std::erase_if(pool, [&](const Element& x) { return owed(x, from, to) != Owed::by_custom; });
  std::erase_if(pool, [](const Element& x) { return std::get<double>(x) < 0; });
  if (part * length >= pool.size()) return std::nullopt;
  return cast_to(op,
                 Tensor(from, {length},
                        [&](std::size_t i) {
                          return convert(pool[((part * length) + i) % pool.size()], from);
                        }),
                 to);
}

void cast_values(Plan& plan, const std::vector<DType>& targets) {
  const Operator* op = plan.op;
  if (op->meaning.kernel == "bitcast") {
    plan.add(
        "edges",
        [op](Rng& rng, const EdgePool& edge, DType to) -> Draft {
          if (bits(edge.dtype) != bits(to)) return std::nullopt;
          const Tensor base = values::dense(rng, edge.dtype, {19});
          return cast_to(*op, values::planted(rng, base, edge.pool), to);
        },
        edge_pools(plan.dtypes()), targets);
    return;
  }
  plan.add(
      "boundaries",
      [op](Rng& /*rng*/, DType from, DType to, ValueClass wanted) {
        return at_boundaries(*op, from, to, wanted);
      },
      plan.dtypes(), targets,
      std::vector<ValueClass>{{Owed::fully},
                              {Owed::fully, true},
                              {Owed::by_custom},
                              {Owed::if_subnormals_are_kept},
                              {Owed::not_at_all}});
  plan.add(
      "rounding in a tail",
      [op](Rng& /*rng*/, DType from, DType to, std::int64_t part) {
        return in_a_tail(*op, from, to, part);
      },
      plan.dtypes(dtypes::full_floats), plan.dtypes(dtypes::floats - DTypes{DType::float64}),
      shapes::range(0, 11));
  plan.add(
      "special values at rank 0",
      [op](Rng& rng, const EdgePool& edge, DType to) {
        const Element element = edge.pool[rng.below(edge.pool.size())];
        return cast_to(*op, Tensor::of(edge.dtype, {}, {element}), to);
      },
      edge_pools(plan.dtypes()), plan.dtypes({DType::boolean, DType::float16, DType::float64}));
}

void plan_cast(Plan& plan) {
  const Operator* op = plan.op;
  const Parameter* target = find_parameter(op->signature, Role::dtype);
  const DTypes own = op->versions.back().dtypes;
  const std::vector<DType> targets =
      ((target != nullptr ? target->dtypes.value_or(own) : own) - dtypes::narrow).list();
  // Whole numbers to 100 are in every dtype but bool.
  const auto whole = [op](Rng& rng, const Shape& shape, DType from, DType to) {
    const Tensor x(from, shape,
                   [&](std::size_t /*index*/) { return convert(Int{rng.between(0, 100)}, from); });
    return cast_to(*op, x, to);
  };
  plan.add("pairs", whole, Shapes{{5}}, plan.dtypes(), targets);
  plan.add(
      "options",
      [whole](Rng& rng, Role role, const Value& setting, DType to) {
        Arguments arguments = whole(rng, {3}, f32, to);
        arguments.settings[role] = setting;
        return arguments;
      },
      std::vector{roles::copy, roles::saturate, roles::round_mode},
      List{true, false, std::string("down")}, std::vector{f32, DType::int32});

  const std::size_t first = plan.groups.size();
  cast_values(plan, targets);
  plan.add("empty", whole, Shapes{{2, 0}}, plan.dtypes(), std::vector{f32, DType::boolean});
  Shapes all = shapes::small(2);
  for (const std::int64_t dims : shapes::range(3, 9)) all.emplace_back(dims, 2);
  for (const std::int64_t length : shapes::few_lengths()) all.push_back({length});
  plan.add("shapes", whole, all, std::vector{f32}, plan.dtypes({DType::int32, DType::float16}));
  plan.add("gradients", whole, Shapes{{}, {0, 2}, {3, 11}}, plan.dtypes(dtypes::floats),
           plan.dtypes(dtypes::floats))
      .in(Mode::grad);
  moving::main_entry_only(plan, first);
  plan.add(
          "symbols",
          [op](Rng& /*rng*/, const SymbolicShape& shape, DType to) {
            return cast_to(*op, symbolic_tensor(shape), to);
          },
          std::vector<SymbolicShape>{{}, {{std::string("N")}, {3}}}, targets)
      .in(Mode::shape);
}

Arguments plain_query(const Operator& op, Rng& /*rng*/, DType dtype) {
  if (takes(op, roles::kinds)) return on(dtype, {{roles::kinds, dtype}});
  return {List(op.signature.size(), dtype)};
}

void plan_query(Plan& plan) {
  List dtypes;
  List typed;
  for (const DType dtype : plan.dtypes()) {
    dtypes.emplace_back(dtype);
    typed.emplace_back(dtype);
    typed.emplace_back(values::cycled(dtype, {2}, {convert(Int{1}, dtype)}));
  }
  const auto of = [](Rng& /*rng*/, const auto&... given) { return Arguments{List{given...}}; };
  plan.add(
      "arrays",
      [](Rng& rng, const Shape& shape, DType dtype, std::int64_t others) {
        List given(others + 1, dtype);
        given.front() = some(rng, shape, dtype);
        return Arguments{given};
      },
      Shapes{{}, {0}, {2}, Shape(9, 1)}, plan.dtypes(), Shape{0, 1});
  plan.add("pairs", of, typed, dtypes);
  const List scalars{true, Int{1}, Int{-1}, 1.5, Complex(1, 2)};
  plan.add("scalar last", of, typed, scalars);
  plan.add("scalar first", of, scalars, dtypes);
  plan.add("scalars alone", of, scalars);
  const List integers{DType::int8, DType::uint8, DType::int16, DType::uint32, Int{1}};
  const List floats{f32, DType::float64, DType::complex64, 1.5, Complex(1, 2)};
  plan.add("three integers", of, integers, integers, integers);
  plan.add("three floats", of, floats, floats, floats);
  // The value of an array of rank 0 has no say.
  plan.add(
      "rank 0",
      [](Rng& rng, DType small, const Value& other) {
        return Arguments{{some(rng, {}, small), other}};
      },
      plan.dtypes({DType::int64, DType::uint32, DType::float64, DType::complex128}), typed);

  List kinds = dtypes;
  for (const char* kind : {"bool", "signed integer", "unsigned integer", "integral",
                           "real floating", "complex floating", "numeric", "floating"}) {
    kinds.emplace_back(std::string(kind));
  }
  kinds.insert(kinds.end(), {List(), List{std::string("bool"), std::string("complex floating")},
                             List{f32, std::string("unsigned integer"), DType::int8}});
  plan.add(
      "kinds",
      [](Rng& /*rng*/, const Value& dtype, const Value& kind) {
        return on(dtype, {{roles::kinds, kind}});
      },
      dtypes, kinds);
}

}  // namespace

Arguments cast_to(const Operator& op, const Value& x, DType dtype) {
  if (takes(op, Role::dtype)) return on(x, {{Role::dtype, dtype}});
  const Tensor like = values::cycled(dtype, {1}, {convert(Int{1}, dtype)});
  return {{x, x.is<Tensor>() ? like : symbolic_tensor(symbolic({1}), dtype)}};
}

Recipe cast() { return {plain_cast, plan_cast}; }
Recipe dtype_query() { return {plain_query, plan_query}; }

}  // namespace tensorproof::recipes
