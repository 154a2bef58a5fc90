#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

#include "generator/rng.hpp"
#include "reference/core/bounded.hpp"
#include "tests/catch.hpp"

namespace tensorproof {
namespace {

using enum DType;

double half_value(DType dtype, std::uint64_t pattern) {
  return std::get<double>(from_bits(dtype, pattern));
}

double error_of(const Bounded& x) { return x.error.ceiling(); }

TEST_CASE("float16 rounds to even at its limits") {
  CHECK(round_to(float16, 65519.999) == 65504);
  CHECK(round_to(float16, 65520.0) == HUGE_VAL);
  CHECK(round_to(float16, -65520.0) == -HUGE_VAL);
  CHECK(round_to(float16, 2049.0) == 2048);
  CHECK(round_to(float16, 2051.0) == 2052);
  CHECK(round_to(float16, 0x1p-25) == 0);
  CHECK(round_to(float16, 0x1.0000000000001p-25) == 0x1p-24);
  CHECK(round_to(float16, 0x1.ffcp-15) == 0x1p-14);
  CHECK(is_negative_zero(round_to(float16, -1e-300)));
  CHECK(std::isnan(round_to(float16, double{NAN})));
}

TEST_CASE("bfloat16 rounds to even at its limits") {
  CHECK(round_to(bfloat16, 257.0) == 256);
  CHECK(round_to(bfloat16, 259.0) == 260);
  CHECK(round_to(bfloat16, 0x1.fefffffffffffp127) == 0x1.fep127);
  CHECK(round_to(bfloat16, 0x1.ffp127) == HUGE_VAL);
  CHECK(round_to(bfloat16, 0x1p-134) == 0);
  CHECK(round_to(bfloat16, 0x1.8p-133) == 0x1p-132);
}

TEST_CASE("every narrow float keeps its bits, and its midpoints round to the even neighbour") {
  for (const auto& [dtype, infinity] : {std::pair{float16, 0x7c00U}, {bfloat16, 0x7f80U}}) {
    std::vector<unsigned> wrong;
    for (unsigned pattern = 0; pattern + 1 < infinity; ++pattern) {
      const double low = half_value(dtype, pattern);
      const double high = half_value(dtype, pattern + 1);
      const double middle = (low + high) / 2;
      const bool right = to_bits(dtype, -low) == (pattern | 0x8000U) &&
                         ulp(dtype, low) == high - low &&
                         round_to(dtype, middle) == (pattern % 2 == 0 ? low : high) &&
                         round_to(dtype, std::nextafter(middle, 0)) == low &&
                         round_to(dtype, std::nextafter(middle, HUGE_VAL)) == high;
      if (!right) wrong.push_back(pattern);
    }
    INFO(join(wrong, " "));
    CHECK(wrong.empty());
    CHECK(half_value(dtype, infinity) == HUGE_VAL);
    CHECK(std::isnan(half_value(dtype, infinity + 1)));
  }
  CHECK(half_value(float16, 0x3c00) == 1);
  CHECK(half_value(bfloat16, 0xc049) == -3.140625);
}

TEST_CASE("float32 rounds and is laid out as the processor's") {
  Rng rng(1);
  for (int i = 0; i < 5000; ++i) {
    const auto integer = static_cast<std::int64_t>(rng.next()) / (INT64_C(1) << (i % 48));
    const double real = std::ldexp(static_cast<double>(integer), (i % 260) - 200);
    const auto narrow = static_cast<float>(real);
    REQUIRE(round_to(float32, Int{integer}) == static_cast<float>(integer));
    REQUIRE(round_to(float32, real) == narrow);
    REQUIRE(to_bits(float32, double{narrow}) == std::bit_cast<std::uint32_t>(narrow));
    REQUIRE(to_bits(float64, real) == std::bit_cast<std::uint64_t>(real));
  }
}

TEST_CASE("nothing is rounded twice") {
  // Each lies just past a midpoint, onto which a first rounding to a wider format would put it.
  const Int past_midpoint = (Int{1} << 60) + (Int{1} << 36) + 1;
  CHECK(round_to(float32, past_midpoint) == 0x1.000002p60);
  CHECK(round_to(float32, -past_midpoint) == -0x1.000002p60);
  CHECK(round_to(float32, past_midpoint - 1) == 0x1p60);
  CHECK(round_to(bfloat16, (Int{1} << 63) + (Int{1} << 55) + 1) == 0x1.02p63);
  CHECK(round_to(float16, 1 + 0x1p-11 + 0x1p-40) == 1 + 0x1p-10);
  CHECK((Real(1) + 0x1p-24 + 0x1p-150).to(float32) == 1 + 0x1p-23);
  CHECK((Real(1) + 0x1p-24).to(float32) == 1);
  CHECK((Real(1) + 0x3p-24 - 0x1p-150).to(float32) == 1 + 0x1p-23);
  CHECK((Real(1) + 0x1p-53 + 0x1p-150).to(float64) == 1 + 0x1p-52);
  CHECK((Real(0x1p-1074) * (Real(0.5) + 0x1p-100)).to(float64) == 0x1p-1074);
}

TEST_CASE("integers wrap around, and a bool is whether one is not zero") {
  CHECK(decimal(wrap_to(int8, 128)) == "-128");
  CHECK(decimal(wrap_to(int8, -129)) == "127");
  CHECK(decimal(wrap_to(uint64, -1)) == "18446744073709551615");
  CHECK(decimal(wrap_to(int64, highest(int64) + 1)) == "-9223372036854775808");
  CHECK(decimal(wrap_to(boolean, 256)) == "1");
}

TEST_CASE("an operation has an error only if it rounds") {
  const Bounded one{float32, 1};
  CHECK(error_of(one + Bounded{float32, 0x1p-23}) == 0);
  CHECK(error_of(exp(Bounded{float32, 0})) == 0);
  const double error = error_of(one + Bounded{float32, 0x1p-24});
  CHECK(error >= 0x1p-24);
  CHECK(error < 0x1.01p-24);
}

TEST_CASE("an operand's error is carried into the result") {
  const Bounded rough{float64, 2, 0.5};
  CHECK(error_of(rough - rough) >= 1);
  CHECK(error_of(rough * rough) >= (2.5 * 2.5) - 4);
  CHECK(error_of(exp(rough)) >= std::exp(2.5) - std::exp(2));
  CHECK(error_of(log(rough)) >= std::log(2 / 1.5));
  CHECK(error_of(log(Bounded{float64, 1, 1})) == HUGE_VAL);
}

TEST_CASE("a sum is exact if every order is") {
  const auto error = [](double a, double b, double c) {
    return error_of(sum(std::vector<Bounded>{{float16, a}, {float16, b}, {float16, c}}, float16));
  };
  CHECK(error(2000, 47, 1) == 0);
  CHECK(error(2048, -2048, 1) >= 1);
  CHECK(error(60000, -60000, 60000) == HUGE_VAL);
}

TEST_CASE("the bound on a sum holds in any order, and is not slack") {
  Rng rng(2);
  for (std::size_t count = 2; count < 120; ++count) {
    std::vector<float> values(count);
    std::vector<Bounded> terms;
    double magnitude = 0;
    for (float& value : values) {
      const auto significand = static_cast<float>(rng.between(-(1 << 22), 1 << 24));
      value = std::ldexp(significand, -static_cast<int>(rng.below(count)));
      terms.push_back({float32, value});
      magnitude += std::abs(value);
    }
    const Bounded total = sum(terms, float32);
    REQUIRE(error_of(total) <= static_cast<double>(count) * 0x1p-24 * magnitude);
    for (int order = 0; order < 10; ++order) {
      rng.shuffle(values);
      const float got = std::accumulate(values.begin(), values.end(), 0.0F);
      REQUIRE(abs(total.value - got).ceiling() <= error_of(total));
    }
  }
}

TEST_CASE("settling rounds each value, and leaves unjudged what may overflow") {
  const std::vector<Bounded> exact{
      {float16, 1.5}, {float16, 2049, 2}, {float16, 1, HUGE_VAL}, {float16, 65521, 8}};
  const Expected expected = settle(float16, {4}, exact);
  CHECK(elements(expected.value.as<Tensor>()) == "[1.5, 2048.0, 1.0, Infinity]");
  const Tolerance tolerance = expected.tolerance.value_or(Tolerance());
  CHECK(tolerance.abs_at(0) == 0);
  CHECK(tolerance.abs_at(1) >= 3);
  CHECK(tolerance.abs_at(1) < 3.5);
  CHECK(expected.choices.size() == 2);
  CHECK(expected.choices.at(2).empty());
  CHECK(expected.choices.at(3).empty());
}

TEST_CASE("the quick ways to print, round and widen a number agree with the general ones") {
  Rng rng(11);
  for (int i = 0; i < 3000; ++i) {
    const auto units = static_cast<double>(rng.between(-(1 << 27), 1 << 27) >> rng.below(27));
    const double coarse = units / 1024;
    std::array<char, 40> digits{};
    std::string general(
        digits.data(),
        std::to_chars(digits.begin(), digits.end(), coarse, std::chars_format::fixed).ptr);
    if (coarse == std::trunc(coarse)) general += ".0";
    REQUIRE(shortest(coarse) == general);

    const auto any = std::bit_cast<double>(rng.next());
    if (std::isnan(any)) continue;
    const int exponent = static_cast<int>(rng.between(-1100, 1100));
    REQUIRE(times_two_to(any, exponent) == std::ldexp(any, exponent));
    REQUIRE(Real(any).to(DType::float64) == any);
    REQUIRE(Real(any) + Real(-any) == 0);
  }
}

}  // namespace
}  // namespace tensorproof
