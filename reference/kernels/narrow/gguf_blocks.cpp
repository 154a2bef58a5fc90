#include "reference/kernels/narrow/gguf_blocks.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "reference/kernels/broadcast.hpp"
#include "reference/kernels/layer.hpp"
#include "reference/kernels/narrow/narrow_cast.hpp"

// Each product of a half scale with its codes has at most 24 bits, so float32 rounds only the last
// step of a formula, whatever its order and whether or not it is fused.
namespace tensorproof::kernels {
namespace {

using Block = std::span<const Int>;
using Decoded = std::optional<double>;

double number_at(Block block, std::size_t offset, DType dtype = DType::float16) {
  std::uint64_t pattern = 0;
  for (std::size_t byte = wire_bytes(dtype); byte-- > 0;) {
    pattern = (pattern << 8U) | static_cast<std::uint64_t>(block[offset + byte]);
  }
  return std::get<double>(convert(from_bits(dtype, pattern), DType::float64));
}

/// Codes of `width` bits from byte `offset` on. A run of bytes holds one code each in its lowest
/// bits, then the next codes in the bits above, before the next run begins.
struct Planes {
  std::size_t offset;
  std::size_t width;
  std::size_t run;

  int operator()(Block block, std::size_t i) const {
    const std::size_t planes = 8 / width;
    const Int byte = block[offset + (i / (run * planes) * run) + (i % run)];
    return static_cast<int>(byte >> (i / run % planes * width)) & ((1 << width) - 1);
  }
};

int five_bits(Block block, std::size_t offset, std::size_t i) {
  return (16 * Planes{offset, 1, 1}(block, i)) + Planes{offset + 4, 4, 16}(block, i);
}

Decoded q1_0(Block b, std::size_t i) { return number_at(b, 0) * ((2 * Planes{2, 1, 1}(b, i)) - 1); }
Decoded q2_0(Block b, std::size_t i) { return number_at(b, 0) * (Planes{2, 2, 1}(b, i) - 1); }
Decoded q4_0(Block b, std::size_t i) { return number_at(b, 0) * (Planes{2, 4, 16}(b, i) - 8); }
Decoded q5_0(Block b, std::size_t i) { return number_at(b, 0) * (five_bits(b, 2, i) - 16); }
Decoded q8_0(Block b, std::size_t i) { return number_at(b, 0) * number_at(b, 2 + i, DType::int8); }
Decoded q8_1(Block b, std::size_t i) { return number_at(b, 0) * number_at(b, 4 + i, DType::int8); }
Decoded tq2_0(Block b, std::size_t i) { return number_at(b, 64) * (Planes{0, 2, 32}(b, i) - 1); }

Decoded q4_1(Block b, std::size_t i) {
  return (number_at(b, 0) * Planes{4, 4, 16}(b, i)) + number_at(b, 2);
}

Decoded q5_1(Block b, std::size_t i) {
  return (number_at(b, 0) * five_bits(b, 4, i)) + number_at(b, 2);
}

Decoded q2_k(Block b, std::size_t i) {
  const Planes nibbles{0, 4, 1};
  return (number_at(b, 80) * nibbles(b, i / 16 * 2) * Planes{16, 2, 32}(b, i)) -
         (number_at(b, 82) * nibbles(b, (i / 16 * 2) + 1));
}

Decoded q3_k(Block b, std::size_t i) {
  const int scale = Planes{96, 4, 8}(b, i / 16) + (16 * Planes{104, 2, 4}(b, i / 16)) - 32;
  return number_at(b, 108) * scale * (Planes{32, 2, 32}(b, i) + (4 * Planes{0, 1, 32}(b, i)) - 4);
}

/// Eight scales and eight offsets of 6 bits share 12 bytes. The first four of each have the low
/// bits of a byte; the others have a nibble of the last four bytes, and the bits left over.
double with_six_bit_scales(Block b, std::size_t i, int code) {
  const std::size_t part = i / 32;
  const auto six_bits = [&](std::size_t which) {
    const auto own = static_cast<int>(b[4 + (4 * which) + (part % 4)]);
    return part < 4 ? own % 64 : (own / 64 * 16) + Planes{12, 4, 4}(b, (4 * which) + (part % 4));
  };
  return (number_at(b, 0) * six_bits(0) * code) - (number_at(b, 2) * six_bits(1));
}

Decoded q4_k(Block b, std::size_t i) { return with_six_bit_scales(b, i, Planes{16, 4, 32}(b, i)); }

Decoded q5_k(Block b, std::size_t i) {
  return with_six_bit_scales(b, i, Planes{48, 4, 32}(b, i) + (16 * Planes{16, 1, 32}(b, i)));
}

Decoded q6_k(Block b, std::size_t i) {
  return number_at(b, 208) * number_at(b, 192 + (i / 16), DType::int8) *
         (Planes{0, 4, 64}(b, i) + (16 * Planes{128, 2, 32}(b, i)) - 32);
}

Decoded q8_k(Block b, std::size_t i) {
  return number_at(b, 0, DType::float32) * number_at(b, 4 + i, DType::int8);
}

double uneven_level(int code) {
  constexpr std::array levels{-127, -104, -83, -65, -49, -35, -22, -10,
                              1,    13,   25,  38,  53,  69,  89,  113};
  return levels.at(static_cast<std::size_t>(code));
}

Decoded iq4_nl(Block b, std::size_t i) {
  return number_at(b, 0) * uneven_level(Planes{2, 4, 16}(b, i));
}

Decoded iq4_xs(Block b, std::size_t i) {
  const int scale = Planes{4, 4, 1}(b, i / 32) + (16 * Planes{2, 2, 1}(b, i / 32)) - 32;
  return number_at(b, 0) * scale * uneven_level(Planes{8, 4, 16}(b, i));
}

/// A byte is a fraction of 256 whose digits in base 3 are codes, in runs of 32, 16 and 4 bytes.
Decoded tq1_0(Block b, std::size_t i) {
  std::size_t offset = 0;
  std::size_t run = 32;
  for (const std::size_t next : {16, 4}) {
    if (i < 5 * run) break;
    i -= 5 * run;
    offset += std::exchange(run, next);
  }
  auto fraction = static_cast<int>(b[offset + (i % run)]);
  for (std::size_t digit = 0; digit < i / run; ++digit) fraction = fraction * 3 % 256;
  const int code = fraction * 3 / 256;
  return number_at(b, 52) * (code - 1);
}

Decoded scaled_float4(double scale, int code) {
  if (std::isnan(scale)) return std::nullopt;
  return scale * std::get<double>(from_bits(DType::float4_e2m1fn, static_cast<unsigned>(code)));
}

Decoded mxfp4(Block b, std::size_t i) {
  return scaled_float4(number_at(b, 0, DType::float8_e8m0fnu), Planes{1, 4, 16}(b, i));
}

/// The scale has no sign, so a byte with that bit is none either.
Decoded nvfp4(Block b, std::size_t i) {
  const double scale = number_at(b, i / 16, DType::float8_e4m3fn);
  return std::signbit(scale) ? std::nullopt : scaled_float4(scale, Planes{4, 4, 8}(b, i));
}

}  // namespace

const std::vector<BlockFormat>& block_formats() {
  constexpr DType half = DType::float16;
  static const std::vector<BlockFormat> all{
      {"gguf:q4_0", 32, 18, {0}, q4_0},
      {"gguf:q4_1", 32, 20, {0, half, 2}, q4_1},
      {"gguf:q5_0", 32, 22, {0}, q5_0},
      {"gguf:q5_1", 32, 24, {0, half, 2}, q5_1},
      {"gguf:q8_0", 32, 34, {0}, q8_0},
      {"gguf:q8_1", 32, 36, {0, half, 2}, q8_1},
      {"gguf:q2_k", 256, 84, {80, half, 2}, q2_k},
      {"gguf:q3_k", 256, 110, {108}, q3_k},
      {"gguf:q4_k", 256, 144, {0, half, 2}, q4_k},
      {"gguf:q5_k", 256, 176, {0, half, 2}, q5_k},
      {"gguf:q6_k", 256, 210, {208}, q6_k},
      {"gguf:q8_k", 256, 292, {0, DType::float32}, q8_k},
      {"gguf:iq4_nl", 32, 18, {0}, iq4_nl},
      {"gguf:iq4_xs", 256, 136, {0}, iq4_xs},
      {"gguf:tq1_0", 256, 54, {52}, tq1_0},
      {"gguf:tq2_0", 256, 66, {64}, tq2_0},
      {"gguf:mxfp4", 32, 17, {0, DType::float8_e8m0fnu}, mxfp4},
      {"gguf:nvfp4", 64, 36, {0, DType::float8_e4m3fn, 4}, nvfp4},
      {"gguf:q1_0", 128, 18, {0}, q1_0},
      {"gguf:q2_0", 64, 18, {0}, q2_0},
      {"gguf:iq1_s", 256, 50},
      {"gguf:iq1_m", 256, 56},
      {"gguf:iq2_xxs", 256, 66},
      {"gguf:iq2_xs", 256, 74},
      {"gguf:iq2_s", 256, 82},
      {"gguf:iq3_xxs", 256, 98},
      {"gguf:iq3_s", 256, 110},
  };
  return all;
}

Result dequantize_blocks(const Tensor& bytes, const BlockFormat& layout, const Shape& shape,
                         DType dtype) {
  require(rank(bytes.shape()) == 1, rules::layer_ranks);
  require(!checked_shape(shape).empty() && shape.back() % layout.elements == 0,
          rules::whole_blocks);
  const auto per_block = static_cast<std::size_t>(layout.elements);
  require(element_count(shape) / per_block * layout.bytes == bytes.size(), rules::whole_blocks);
  bool all_finite = true;
  Result result{{one_of(dtype, shape, bytes.has_data(), [&](std::size_t i) -> Candidates {
    if (layout.element == nullptr) {
      refuse("format: ", layout.name, " is not covered, since decoding it needs GGML's codebooks");
    }
    const Decoded exact = layout.element(
        bytes.integers().subspan(i / per_block * layout.bytes, layout.bytes), i % per_block);
    if (!exact) return {};
    all_finite = all_finite && std::isfinite(*exact);
    if (std::isnan(*exact)) return {double{NAN}};
    const double y = round_to(dtype, round_to(DType::float32, *exact));
    return y == 0 ? Candidates{0.0, -0.0} : Candidates{y};
  })}};
  if (!all_finite) result.caveats.push_back(&rules::layer_not_finite);
  return result;
}

}  // namespace tensorproof::kernels
