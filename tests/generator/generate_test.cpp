#include "generator/generate.hpp"

#include <set>

#include "generator/complete.hpp"
#include "generator/shapes.hpp"
#include "generator/shrink.hpp"
#include "generator/values.hpp"
#include "reference/evaluate.hpp"
#include "tests/catch.hpp"

namespace tensorproof {
namespace {

/// The first cases of each operator reach every class of input, since the classes take turns.
void check_first_cases(std::string_view name) {
  const Dialect& dialect = find_dialect(name);
  for (const std::string& op : operator_names(dialect)) {
    std::size_t count = 0;
    generate(dialect, op, {}, [&](const Case& vector) {
      const std::string json = case_json(vector);
      INFO(vector.id);
      read_json(json, Syntax::strict,
                [&](const Node& root) { CHECK(case_json(complete(read_case(root))) == json); });
      if (vector.control) CHECK(broken_rule(evaluate(*vector.control)).empty());
      return ++count < 32;
    });
    CHECK(count >= 29);  // finfo has no more
  }
}

TEST_CASE("an ONNX case, read back, has the same answer") { check_first_cases("onnx"); }
TEST_CASE("an Array API case, read back, has the same answer") { check_first_cases("array-api"); }
TEST_CASE("a torch case, read back, has the same answer") { check_first_cases("torch"); }
TEST_CASE("a Paddle case, read back, has the same answer") { check_first_cases("paddle"); }

TEST_CASE("the random numbers are SplitMix64's") {
  Rng rng(0);
  CHECK(rng.next() == 0xe220a8397b1dcdaf);
  CHECK(rng.next() == 0x6e789e6aa1b965f4);
}

TEST_CASE("the sweeps hold each shape once") {
  const auto distinct = [](const auto& all) { return std::set(all.begin(), all.end()).size(); };
  CHECK(distinct(shapes::small(3)) == 85);
  CHECK(distinct(shapes::small(4)) == 341);
  CHECK(distinct(shapes::broadcast_patterns()) == 940);
}

TEST_CASE("distinct values differ across operands, and add up exactly") {
  Rng rng(4);
  for (const DType dtype : dtypes::numbers.list()) {
    std::set<double> all;
    for (const Value& operand : values::distinct(rng, dtype, {{3, 3, 3}, {3, 3, 3}})) {
      const Tensor wide = convert(operand.as<Tensor>(), DType::float64);
      all.insert(wide.reals().begin(), wide.reals().end());
    }
    INFO(dtype);
    CHECK(all.size() == 54);
    const auto exact = [&](double x) {
      if (is_floating(dtype)) return round_to(dtype, x) == x;
      return wrap_to(dtype, static_cast<Int>(x)) == static_cast<Int>(x);
    };
    for (const double a : all) {
      CHECK(std::ranges::all_of(all, [&](double b) { return exact(a + b); }));
    }
  }
}

TEST_CASE("shrinking keeps what is wanted, and drops the rest") {
  Rng rng(5);
  const List operands = values::distinct(rng, DType::float32, {{3, 2, 5}, {2, 1}});
  const auto is_long = [](const Case& vector) {
    return std::get<Outputs>(vector.expect).front().value.as<Tensor>().size() >= 3;
  };
  const Case small = shrink(complete({.call = {"array-api", "add", {}, {}, operands}}), is_long);
  CHECK(is_long(small));
  CHECK(input_elements(small.call) <= 4);
}

}  // namespace
}  // namespace tensorproof
