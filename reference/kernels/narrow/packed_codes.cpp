#include "reference/kernels/narrow/packed_codes.hpp"

#include <algorithm>
#include <bit>

#include "reference/kernels/axis.hpp"

namespace tensorproof::kernels {
namespace {

/// The number of values that a group can have.
Int values_of_group(const CodeGroups& groups) {
  require(groups.radix >= 2 && groups.radix <= 256 && groups.group_size >= 1, rules::packing_radix);
  Int count = 1;
  for (std::int64_t i = 0; i < groups.group_size; ++i) {
    count *= groups.radix;
    require(count <= INT64_MAX, rules::packing_radix);
  }
  return count;
}

Int words_for(Int count, const CodeGroups& groups, DType word) {
  const Int width = bits_of_group(groups);
  return (((count + groups.group_size - 1) / groups.group_size * width) + bits(word) - 1) /
         bits(word);
}

/// One row of a tensor along an axis. Past its end it holds zeros.
struct CodeRow {
  std::span<const Int> elements;
  std::size_t stride;
  std::int64_t length;

  Int operator[](std::int64_t at) const {
    return at < length ? elements[static_cast<std::size_t>(at) * stride] : 0;
  }
};

/// `x` with `length` elements along `axis`, each made from its position and the row of `x`.
Tensor by_code_rows(const Tensor& x, std::size_t axis, std::int64_t length, DType dtype,
                    const std::function<Int(const CodeRow&, std::int64_t)>& element) {
  Shape shape = x.shape();
  shape[axis] = length;
  if (!x.has_data()) return {dtype, shape};
  const std::size_t inner = extent(shape, axis + 1, shape.size());
  const auto from = static_cast<std::size_t>(x.shape()[axis]);
  const auto to = static_cast<std::size_t>(length);
  return {dtype, shape, [&](std::size_t i) {
            const std::size_t start = (i / inner / to * from * inner) + (i % inner);
            return element({x.integers().subspan(start), inner, x.shape()[axis]},
                           static_cast<std::int64_t>(i / inner % to));
          }};
}

}  // namespace

std::int64_t bits_of_group(const CodeGroups& groups) {
  return static_cast<std::int64_t>(
      std::bit_width(static_cast<std::uint64_t>(values_of_group(groups) - 1)));
}

Tensor pack_codes(const Tensor& codes, std::int64_t axis, const CodeGroups& groups, DType word) {
  const std::int64_t width = bits_of_group(groups);
  const std::size_t at = resolve_axis(axis, rank(codes.shape()));
  require(std::ranges::all_of(codes.integers(), [&](Int code) { return code < groups.radix; }),
          rules::packing_codes);
  const auto length = static_cast<std::int64_t>(words_for(codes.shape()[at], groups, word));
  return by_code_rows(codes, at, length, word, [&](const CodeRow& row, std::int64_t position) {
    const std::int64_t first_bit = position * bits(word);
    Int packed = 0;
    for (std::int64_t group = first_bit / width; group * width < first_bit + bits(word); ++group) {
      Int number = 0;
      for (std::int64_t digit = groups.group_size; digit-- > 0;) {
        number = (number * groups.radix) + row[(group * groups.group_size) + digit];
      }
      const std::int64_t shift = (group * width) - first_bit;
      packed |= shift >= 0 ? number << shift : number >> -shift;
    }
    return wrap_to(word, packed);
  });
}

Tensor unpack_codes(const Tensor& words, std::int64_t axis, const CodeGroups& groups,
                    std::int64_t count) {
  const std::int64_t width = bits_of_group(groups);
  const Int limit = values_of_group(groups);
  const std::size_t at = resolve_axis(axis, rank(words.shape()));
  require(count >= 0 && words_for(count, groups, words.dtype()) == words.shape()[at],
          rules::packing_count);
  const int word_bits = bits(words.dtype());
  return by_code_rows(words, at, count, DType::uint8, [&](const CodeRow& row, std::int64_t code) {
    const std::int64_t first_bit = code / groups.group_size * width;
    Int number = 0;
    for (std::int64_t word = (first_bit + width - 1) / word_bits; word >= first_bit / word_bits;
         --word) {
      number = (number << word_bits) | row[word];
    }
    number = (number >> (first_bit % word_bits)) & ((Int{1} << width) - 1);
    require(number < limit, rules::packing_codes);
    for (std::int64_t digit = 0; digit < code % groups.group_size; ++digit) number /= groups.radix;
    return number % groups.radix;
  });
}

}  // namespace tensorproof::kernels
