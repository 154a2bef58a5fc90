#include <cmath>

#include "generator/recipes/options.hpp"
#include "generator/recipes/recipes.hpp"
#include "reference/dialects/meanings/quantization.hpp"
#include "reference/kernels/narrow/gguf_blocks.hpp"
#include "reference/kernels/narrow/packed_codes.hpp"

namespace tensorproof::recipes {
namespace {

/// Draws and sets the width: each count of bits, then groups up to the widest that fit.
CodeGroups drawn_groups(Draw& draw) {
  constexpr auto by_radix = std::to_array<CodeGroups>(
      {{3, 5}, {5, 3}, {6, 1}, {4, 3}, {256, 1}, {3, 20}, {256, 4}, {3, 39}, {2, 62}, {255, 7}});
  constexpr std::array<std::int64_t, 8> widths{3, 1, 2, 4, 5, 6, 7, 8};
  const std::size_t level = draw.level("width", widths.size() + by_radix.size());
  if (level < widths.size()) {
    draw.set(roles::code_bits, Int{widths.at(level)});
    return {std::int64_t{1} << widths.at(level), 1};
  }
  const CodeGroups groups = by_radix.at(level - widths.size());
  draw.set(roles::code_radix, Int{groups.radix});
  draw.set(roles::codes_in_group, Int{groups.group_size});
  return groups;
}

/// `words` with every bit set that follows the first `used_bits` of a row.
Tensor with_padding_set(const Tensor& words, std::size_t axis, std::int64_t used_bits) {
  const std::int64_t used = used_bits % bits(words.dtype());
  if (used == 0) return words;
  return {words.dtype(), words.shape(), [&](std::size_t i) {
            const bool last = unravel(i, words.shape())[axis] + 1 == words.shape()[axis];
            return words.integers()[i] | (last ? highest(words.dtype()) >> used << used : 0);
          }};
}

Draft build_packed_codes(Draw& draw) {
  const CodeGroups groups = drawn_groups(draw);
  const auto count = draw.among<std::int64_t>("count", {5, 0, 1, 8, 32, 33, 83});
  const auto dims = draw.among<std::int64_t>("rank", {2, 1, 3});
  const Value given = draw.choose(Role::axis, {Value(), Int{0}, Int{1}, Int{-2}});
  const bool largest = draw.whether("largest codes");
  const bool empty = draw.whether("empty rows");
  const bool unpacks = draw.takes(roles::code_count);
  const bool dirty = unpacks && draw.whether("padding set");
  const auto axis = static_cast<std::int64_t>(given.is<Int>() ? given.as<Int>() : -1);
  if (axis >= dims || axis < -dims || (empty && dims == 1)) return std::nullopt;

  Rng& rng = draw.rng();
  const auto at = static_cast<std::size_t>((axis + dims) % dims);
  Shape shape(dims);
  for (std::int64_t& dim : shape) dim = empty ? 0 : rng.between(2, 3);
  shape[at] = count;
  const Tensor codes(DType::uint8, shape, [&](std::size_t /*index*/) {
    return Int{largest ? groups.radix - 1 : rng.between(0, groups.radix - 1)};
  });
  if (!unpacks) {
    draw.add(codes);
    if (draw.dtype() != DType::uint8 || rng.one_in(2)) draw.set(Role::dtype, draw.dtype());
    return draw.done();
  }
  const DType word = draw.dtype() == DType::uint32 ? DType::uint32 : DType::uint8;
  const Tensor words = kernels::pack_codes(codes, axis, groups, word);
  const std::int64_t used_bits =
      (count + groups.group_size - 1) / groups.group_size * kernels::bits_of_group(groups);
  draw.add(convert(dirty ? with_padding_set(words, at, used_bits) : words, draw.dtype()));
  draw.set(roles::code_count, Tensor::of(DType::int64, {}, {Int{count}}));
  return draw.done();
}

void odd_widths(Plan& plan) {
  const Operator* op = plan.op;
  const auto with = [op](Rng& /*rng*/, const Value& width, const Value& radix, const Value& group) {
    Arguments call;
    call.settings = {
        {roles::code_bits, width}, {roles::code_radix, radix}, {roles::codes_in_group, group}};
    std::erase_if(call.settings,
                  [](const auto& setting) { return setting.second.template is<Null>(); });
    // One byte of ones, which is no code and no group in base 3.
    call.operands = {values::cycled(DType::uint8, {1}, {Int{255}})};
    if (takes(*op, roles::code_count)) {
      call.settings[roles::code_count] = Tensor::of(DType::int64, {}, {Int{1}});
    }
    return call;
  };
  plan.add("odd widths", with, List{Value(), Int{8}, Int{9}},
           List{Value(), Int{1}, Int{3}, Int{257}}, List{Value(), Int{1}, Int{5}, Int{40}});
}

enum class BlockScale : std::uint8_t { moderate, any_finite, zero, not_finite };

/// The bit pattern of one scale.
std::uint64_t drawn_block_scale(Rng& rng, DType dtype, BlockScale which) {
  if (which == BlockScale::zero) return 0;
  if (which == BlockScale::not_finite) {
    return to_bits(dtype, round_to(dtype, rng.one_in(2) ? HUGE_VAL : NAN));
  }
  const FloatFormat numbers = format(dtype);
  const auto exponent =
      static_cast<int>(which == BlockScale::moderate
                           ? rng.between(-6, 1)
                           : rng.between(numbers.min_exponent() - 2, numbers.max_exponent - 1));
  const double size = std::ldexp(static_cast<double>(rng.between(1 << 23, 1 << 24)), exponent - 23);
  return to_bits(dtype, round_to(dtype, !is_narrow(dtype) && rng.one_in(3) ? -size : size));
}

Draft build_packed_blocks(Draw& draw) {
  std::vector<BlockFormat> formats = kernels::block_formats();
  std::erase_if(formats, [](const BlockFormat& one) { return one.element == nullptr; });
  const BlockFormat& layout = formats[draw.level("format", formats.size())];
  auto shape = draw.among<Shape>("blocks", {{1}, {2}, {3, 1}, {1, 1, 2}, {0, 1}, {2, 0}});
  const auto scale = static_cast<BlockScale>(draw.level("scales", 4));
  const auto fill = draw.among<Value>("codes", {Value(), Int{0}, Int{255}});
  Rng& rng = draw.rng();
  std::vector<Element> bytes;
  for (std::size_t block = 0; block < element_count(shape); ++block) {
    std::size_t at = bytes.size() + layout.scales.offset;
    for (std::size_t i = 0; i < layout.bytes; ++i) {
      bytes.emplace_back(fill.is<Int>() ? fill.as<Int>() : Int{rng.between(0, 255)});
    }
    for (std::size_t i = 0; i < layout.scales.count; ++i) {
      const std::uint64_t pattern = drawn_block_scale(rng, layout.scales.dtype, scale);
      for (std::size_t byte = 0; byte < wire_bytes(layout.scales.dtype); ++byte) {
        bytes[at++] = Int{(pattern >> (8 * byte)) & 0xffU};
      }
    }
  }
  shape.back() *= layout.elements;
  draw.add(Tensor::of(DType::uint8, {std::ssize(bytes)}, bytes));
  draw.set(roles::block_format, std::string(layout.name));
  draw.set(Role::shape, list_of(shape));
  if (draw.dtype() != f32) draw.set(Role::dtype, draw.dtype());
  return draw.done();
}

}  // namespace

Recipe pack_codes() { return by_options<build_packed_codes, odd_widths>(); }
Recipe packed_blocks() { return by_options<build_packed_blocks>(); }

}  // namespace tensorproof::recipes
