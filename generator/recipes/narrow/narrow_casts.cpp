#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "generator/recipes/cast.hpp"
#include "generator/recipes/moving.hpp"
#include "generator/recipes/narrow/narrow_dtypes.hpp"

namespace tensorproof::recipes {
namespace {

constexpr DType e8m0 = DType::float8_e8m0fnu;

double real_value(const Element& x) { return std::get<double>(convert(x, DType::float64)); }

/// The sizes at which a cast to `to` can change: its values, a few past them, and all halfway.
std::vector<double> turning_points(DType to) {
  std::set<double> sizes{0};
  if (is_integer(to)) {
    for (const std::int64_t n : shapes::range(1, 18)) sizes.insert(static_cast<double>(n));
    sizes.insert({127, 128, 255, 256, 65536});
  } else {
    for (const Element& x : values::every_value(to)) {
      if (std::isfinite(real_value(x))) sizes.insert(std::abs(real_value(x)));
    }
    const double largest = format(to).largest();
    sizes.insert({largest + ulp(to, largest), largest * 4, largest * 1024});
  }
  std::vector<double> points(sizes.begin(), sizes.end());
  for (std::size_t i = 1; i < sizes.size(); ++i) points.push_back((points[i - 1] + points[i]) / 2);
  return points;
}

/// The value of `from` that is nearest to `point`, and its two neighbours.
values::Pool around(double point, DType from) {
  if (is_floating(from)) {
    const double held = round_to(from, point);
    if (held == 0 || std::isinf(held)) return {held};
    const std::uint64_t pattern = to_bits(from, held);
    return {from_bits(from, pattern - 1), held, from_bits(from, pattern + 1)};
  }
  values::Pool near;
  if (std::abs(point) > 0x1p64) return near;
  for (const int step : {-1, 0, 1}) {
    const Int integer = static_cast<Int>(point) + step;
    if (wrap_to(from, integer) == integer) near.emplace_back(integer);
  }
  return near;
}

values::Pool telling_values(DType from, DType to) {
  if (is_narrow(from)) return values::every_value(from);
  values::Pool all;
  std::set<std::uint64_t> seen;
  const auto add = [&](const values::Pool& pool) {
    for (const Element& x : pool) {
      if (seen.insert(to_bits(from, x)).second) all.push_back(x);
    }
  };
  for (const double point : turning_points(to)) {
    add(around(point, from));
    if (to != e8m0) add(around(-point, from));
  }
  for (const values::Pool& pool : values::edges(from)) add(pool);
  return all;
}

/// Values share a case only if they are owed in the same degree and go wrong in the same way.
enum class CastClass : std::uint8_t { in_range, out_of_range, not_finite, by_custom, open };

bool is_out_of_range(double x, DType to) {
  if (to == e8m0 && x < format(to).smallest_normal()) return true;
  if (is_floating(to)) return std::abs(x) > format(to).largest();
  return is_integer(to) && (x < real_value(lowest(to)) || x > real_value(highest(to)));
}

/// One pair of dtypes under one choice of options.
class Conversion {
 public:
  Conversion(const Operator& op, DType from, DType to, moving::Settings settings)
      : op_(&op), from_(from), to_(to), settings_(std::move(settings)) {}

  Draft of_class(CastClass wanted) {
    if (pools_.empty()) {
      for (const Element& x : telling_values(from_, to_)) pools_[class_of(x)].push_back(x);
    }
    const auto found = pools_.find(wanted);
    if (found == pools_.end()) return std::nullopt;
    // Each value stands in the body of a vectorized loop, and the last byte is not full.
    const std::int64_t length = ((std::ssize(found->second) + 15) / 16 * 16) + 7;
    return call_on(values::cycled(from_, {length}, found->second));
  }

 private:
  [[nodiscard]] Arguments call_on(const Tensor& x) const {
    Arguments call = cast_to(*op_, x, to_);
    call.settings.insert(settings_.begin(), settings_.end());
    return call;
  }

  [[nodiscard]] CastClass class_of(const Element& x) const {
    const Result result = op_->meaning.forward(
        with_fallbacks(op_->signature, call_on(values::cycled(from_, {}, {x}))));
    const Expected& output = result.outputs.front();
    if (output.choices.contains(0) && output.choices.at(0).empty()) return CastClass::open;
    const auto flushes = [](DType dtype, const Element& value) {
      return dtypes::floats.contains(dtype) && is_subnormal(dtype, std::get<double>(value));
    };
    if (!result.caveats.empty() || flushes(from_, x) ||
        flushes(to_, output.value.as<Tensor>()[0])) {
      return CastClass::by_custom;
    }
    if (!std::isfinite(real_value(x))) return CastClass::not_finite;
    return is_out_of_range(real_value(x), to_) ? CastClass::out_of_range : CastClass::in_range;
  }

  const Operator* op_;
  DType from_;
  DType to_;
  moving::Settings settings_;
  std::map<CastClass, values::Pool> pools_;
};

std::vector<moving::Settings> options_for(DType to) {
  std::vector<moving::Settings> all{{}};
  if (to == e8m0 || dtypes::float8s.contains(to)) all.push_back({{roles::saturate, false}});
  if (to != e8m0) return all;
  for (const char* mode : {"down", "nearest"}) {
    for (const bool saturate : {true, false}) {
      all.push_back({{roles::saturate, saturate}, {roles::round_mode, std::string(mode)}});
    }
  }
  return all;
}

Group& add_conversions(Plan& plan, std::string name, DTypes sources, DTypes targets) {
  std::vector<std::shared_ptr<Conversion>> all;
  for (const DType from : plan.dtypes(sources)) {
    for (const DType to : plan.dtypes(targets)) {
      for (const moving::Settings& settings : options_for(to)) {
        all.push_back(std::make_shared<Conversion>(*plan.op, from, to, settings));
      }
    }
  }
  return plan.add(
      std::move(name),
      [](Rng& /*rng*/, const std::shared_ptr<Conversion>& conversion, CastClass wanted) {
        return conversion->of_class(wanted);
      },
      all,
      std::vector{CastClass::in_range, CastClass::out_of_range, CastClass::not_finite,
                  CastClass::by_custom, CastClass::open});
}

void narrow_bitcasts(Plan& plan) {
  const DTypes small = dtypes::narrow | DTypes{DType::boolean, DType::int8, DType::uint8};
  plan.add(
      "every bit pattern",
      [op = plan.op](Rng& /*rng*/, DType from, DType to) -> Draft {
        if (!is_narrow(from) && !is_narrow(to)) return std::nullopt;
        const std::int64_t count = bits(from) == bits(to) ? (1 << bits(from)) + 7 : 4;
        return cast_to(
            *op, Tensor(from, {count}, [&](std::size_t i) { return from_bits(from, i); }), to);
      },
      plan.dtypes(small), plan.dtypes(small));
}

}  // namespace

void narrow_casts(Plan& plan) {
  const Operator* op = plan.op;
  const std::vector<DType> narrow = plan.dtypes(dtypes::narrow);
  const bool keeps_bits = op->meaning.kernel == "bitcast";
  const auto shaped = [op, keeps_bits](Rng& rng, const Shape& shape, DType dtype, DType other,
                                       std::int64_t turned) {
    const DType wide = keeps_bits ? dtype : other;
    const Tensor x = moving::some(rng, shape, dtype);
    return turned == 0 ? cast_to(*op, x, wide) : cast_to(*op, convert(x, wide), dtype);
  };
  if (keeps_bits) {
    narrow_bitcasts(plan);
  } else if (takes(*op, Role::dtype)) {
    add_conversions(plan, "every bit pattern", dtypes::narrow, dtypes::all | dtypes::narrow);
    add_conversions(plan, "every rounding boundary", dtypes::all, dtypes::narrow);
  } else {
    // CastLike is defined by Cast, so other partners than float32 can wait.
    add_conversions(plan, "every bit pattern", dtypes::narrow, {f32});
    add_conversions(plan, "every rounding boundary", {f32}, dtypes::narrow);
    add_conversions(plan, "every narrow source", dtypes::narrow, dtypes::all | dtypes::narrow)
        .exhaustive();
    add_conversions(plan, "every narrow target", dtypes::all, dtypes::narrow).exhaustive();
  }
  plan.add("shapes in narrow dtypes", shaped, moving::Shapes{{}, {2}, {2, 0}, {3, 3}, {2, 5, 7}},
           narrow, std::vector{f32, DType::float16}, Shape{0, 1});
  plan.add(
      "options in narrow dtypes",
      [shaped](Rng& rng, DType dtype, const moving::Settings& settings) {
        Arguments call = shaped(rng, {3}, dtype, f32, 1);
        call.settings.insert(settings.begin(), settings.end());
        return call;
      },
      narrow,
      std::vector<moving::Settings>{{{roles::saturate, true}},
                                    {{roles::saturate, false}},
                                    {{roles::round_mode, std::string("up")}}});
  plan.add(
          "symbols in narrow dtypes",
          [op](Rng& /*rng*/, DType from, DType to) {
            return cast_to(*op, symbolic_tensor({{std::string("N")}, {3}}, from), to);
          },
          plan.dtypes({f32, DType::uint8, DType::int4, DType::uint2}), narrow)
      .in(Mode::shape);
}

}  // namespace tensorproof::recipes
