#include "reference/dialects/meanings/movement.hpp"

#include <algorithm>
#include <numeric>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/paddle/paddle.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/axis.hpp"

namespace tensorproof::paddle {
namespace {

const Rule factor_fits_int32{"paddle.factor-fits-int32", Force::may_refuse,
                             "Paddle's source takes a factor only if it fits int32."};

using dtypes::bfloat16, dtypes::bools, dtypes::full_floats;
using meanings::checked, meanings::moving, meanings::open_at_rank_0;
using parameters::argument, parameters::input, parameters::operand_list, parameters::option;

constexpr DTypes int8{DType::int8};
constexpr DTypes uint8{DType::uint8};

const Rule lists_something{"paddle.list-not-empty", Force::unspecified,
                           "A list of axes, shifts or sizes is not empty."};
const Rule zero_in_empty{"paddle.zero-in-empty-reshape", Force::unspecified,
                         "The documentation has 0 copy a dim, and the source keeps it 0 for an "
                         "empty tensor. They agree if the copied dim is 0."};
const Rule same_spelling{"paddle.both-ints-or-both-lists", Force::unspecified,
                         "Axes and their shifts or destinations are both ints or both lists."};
const Rule few_sections{
    "paddle.sections-within-dim", Force::unspecified,
    "A list of sections is no longer than the dim, and leaves something for its -1."};
const Rule unstacks_something{"paddle.unstack-of-empty-dim", Force::unspecified,
                              "The dim to unstack or unbind is not empty."};
const Rule counts_as_checked{
    "paddle.counts-as-checked", Force::unspecified,
    "The documentation broadcasts repeats and sets no least count. The source takes an int above "
    "0, or a count for each position of a dim that has some."};
const Rule padded_dims{"paddle.padded-dims", Force::unspecified,
                       "No pad is negative. Modes that copy pad all spatial dims of a tensor of "
                       "rank 3 to 5, and data_format is for such pads and of that rank."};

/// What all of these operators leave open.
void plain_integers(const Arguments& given) {
  for (const Role role :
       {roles::starts, roles::ends, roles::diagonal, roles::shifts, roles::sections}) {
    for (const std::int64_t integer : given.has(role) ? given.integers(role) : Shape()) {
      require(integer >= INT32_MIN && integer <= INT32_MAX, within_int32);
    }
  }
}

Operator entry(std::string_view name, DTypes dtypes, Signature signature, Meaning meaning,
               std::optional<std::int64_t> max_rank = {}) {
  return {name, always(dtypes), std::move(signature),
          open_at_rank_0(checked(plain_integers, std::move(meaning))), max_rank};
}

void lists_axes(const Arguments& given) {
  require(!given.has(Role::axes) || !given.integers(Role::axes).empty(), lists_something);
}

std::function<void(const Arguments&)> paired_with_axes(Role role) {
  return [role](const Arguments& given) {
    lists_axes(given);
    require(given[role].is<List>() == given[Role::axes].is<List>(), same_spelling);
  };
}

Shape reshape_target(const Shape& from, const Shape& given) {
  for (std::size_t axis = 0; element_count(from) == 0 && axis < given.size(); ++axis) {
    require(given[axis] != 0 || (axis < from.size() && from[axis] == 0), zero_in_empty);
  }
  return zero_copies(from, given);
}

/// One size in a list may be -1, for what the others leave.
Shape split_sizes(std::int64_t dim, const Arguments& given) {
  Shape sizes = given.integers(roles::sections);
  if (given[roles::sections].is<Int>()) return kernels::equal_sizes(dim, sizes.front());
  require(!sizes.empty(), lists_something);
  require(rank(sizes) <= dim, few_sections);
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) {
    *open = dim - std::reduce(sizes.begin(), sizes.end()) - 1;
    require(*open != 0, few_sections);
  }
  return sizes;
}

Shape chunk_sizes(std::int64_t dim, const Arguments& given) {
  return kernels::equal_sizes(dim, given.integer(roles::parts));
}

Meaning repeat() {
  Meaning meaning = meanings::repeat();
  meaning.forward = [forward = meaning.forward](const Arguments& given) {
    Result result = forward(given);
    const Tensor& x = given.tensor();
    const std::size_t positions =
        given.has(Role::axis) ? x.shape()[resolve_axis(given.integer(Role::axis), rank(x.shape()))]
                              : x.size();
    const Value& counts = given.operands.back();
    require(counts.is<Int>() ? counts.as<Int>() > 0
                             : positions > 0 && as_tensor(counts).size() == positions,
            counts_as_checked);
    return result;
  };
  return meaning;
}

Meaning unstack() {
  Meaning meaning = meanings::unstack();
  meaning.forward = [forward = meaning.forward](const Arguments& given) {
    Result result = forward(given);
    require(!result.outputs.empty(), unstacks_something);
    return result;
  };
  return meaning;
}

/// Pads for the spatial dims, or for fewer than all, count from the back.
std::vector<kernels::Margin> margins_of(const Arguments& given) {
  const Shape pads = given.integers(roles::pads);
  const std::int64_t dims = rank(given.tensor().shape());
  auto margins = margins_from_the_back(pads, dims);
  require(!pads.empty() && std::ranges::min(pads) >= 0, padded_dims);
  if (rank(pads) != 2 * (dims - 2)) {
    require(given.word(roles::pad_mode) == "constant" && !given.has(roles::layout), padded_dims);
    if (rank(pads) == 2 * dims && given.flag(roles::from_left)) std::ranges::reverse(margins);
    return margins;
  }
  require(dims <= 5, padded_dims);
  if (!given.has(roles::layout)) return margins;
  const std::string& layout = given.word(roles::layout);
  const bool channels_last = chosen<bool>(layout, {{"NCL", false},
                                                   {"NCHW", false},
                                                   {"NCDHW", false},
                                                   {"NLC", true},
                                                   {"NHWC", true},
                                                   {"NDHWC", true}});
  require(std::ssize(layout) == dims, padded_dims);
  if (channels_last) std::rotate(margins.begin(), margins.begin() + 1, margins.end());
  return margins;
}

Operator shuffle(std::string_view name, std::string_view factor, std::string_view kernel,
                 Tensor (*move)(const Tensor&, std::int64_t, kernels::BlockOrder)) {
  const auto in_layout = [move](const Tensor& x, const Arguments& given) {
    require(rank(x.shape()) == 4, rules::blocks_rank);
    const auto channels =
        chosen<std::int64_t>(given.word(roles::layout), {{"NCHW", 1}, {"NHWC", 3}});
    const Tensor moved = move(kernels::move_axes(x, {channels}, {1}),
                              given.integer(roles::block_size), kernels::BlockOrder::channel_major);
    return kernels::move_axes(moved, {1}, {channels});
  };
  const auto is_vast = [](const Arguments& given) {
    return given.integer(roles::block_size) > INT32_MAX;
  };
  return entry(name, full_floats,
               {input("x"), argument(factor, roles::block_size, Form::integer),
                option("data_format", roles::layout, Form::word, std::string("NCHW"))},
               meanings::with_caveat(factor_fits_int32, is_vast,
                                     moving(families::blocks, kernel, in_layout)));
}

}  // namespace

std::vector<Operator> movement() {
  const Parameter x = input("x");
  const Parameter axis = option("axis", Role::axis, Form::integer, Int{0});
  const Parameter axes_or_none = option("axis", Role::axes, Form::integer_or_integers, Value());
  const Parameter diagonal = option("diagonal", roles::diagonal, Form::integer, Int{0});
  return {
      entry("cast", usual | uint8,
            {x, argument("dtype", Role::dtype, Form::dtype).of(usual | int8 | uint8)},
            meanings::cast(kernels::CastOverflow::customary)),
      entry("chunk", usual, {x, argument("chunks", roles::parts, Form::integer), axis},
            meanings::split(chunk_sizes)),
      entry("clone", usual, {x}, meanings::identity()),
      entry("flatten", wide | int8 | uint8 | DTypes{DType::float16},
            {x, option("start_axis", Role::axis, Form::integer, Int{0}),
             option("stop_axis", roles::second_axis, Form::integer, Int{-1})},
            meanings::flatten_range()),
      entry("flip", wide | bools, {x, argument("axis", Role::axes, Form::integer_or_integers)},
            checked(lists_axes, meanings::flip())),
      entry("matrix_transpose", all, {x}, meanings::matrix_transpose()),
      entry("moveaxis", wide | bools,
            {x, argument("source", Role::axes, Form::integer_or_integers),
             argument("destination", roles::destinations, Form::integer_or_integers)},
            checked(paired_with_axes(roles::destinations), meanings::moveaxis())),
      entry("nn.functional.pad", wide,
            {x, argument("pad", roles::pads, Form::integers),
             option("mode", roles::pad_mode, Form::word, std::string("constant")),
             option("value", roles::pad_value, Form::real, 0.0),
             option("data_format", roles::layout, Form::word, Value()),
             option("pad_from_left_axis", roles::from_left, Form::flag, true)},
            meanings::padding(margins_of), checked_rank),
      shuffle("nn.functional.pixel_shuffle", "upscale_factor", "depth_to_space",
              kernels::depth_to_space),
      shuffle("nn.functional.pixel_unshuffle", "downscale_factor", "space_to_depth",
              kernels::space_to_depth),
      entry("repeat_interleave", wide,
            {x, input("repeats", Form::tensor_or_scalar).of({DType::int32, DType::int64}),
             axis.optional()},
            repeat()),
      entry("reshape", all, {x, argument("shape", Role::shape, Form::integers)},
            meanings::reshaping(reshape_target)),
      entry("roll", wide,
            {x, argument("shifts", roles::shifts, Form::integer_or_integers), axes_or_none},
            checked(paired_with_axes(roles::shifts), meanings::roll())),
      entry("slice", usual - bools,
            {input("input"), argument("axes", Role::axes, Form::integers),
             argument("starts", roles::starts, Form::integers),
             argument("ends", roles::ends, Form::integers)},
            meanings::softened({&rules::axis_in_range}, axis_unclamped,
                               checked(lists_axes, meanings::slice())),
            checked_rank),
      entry("split", usual | bfloat16 | int8 | uint8,
            {x, argument("num_or_sections", roles::sections, Form::integer_or_integers), axis},
            meanings::split(split_sizes)),
      entry("squeeze", wide | bools | int8, {x, axes_or_none},
            checked(lists_axes, meanings::squeeze(nullptr))),
      {"stack", always(wide), {operand_list("x"), axis}, meanings::stack(same_dtype)},
      entry("tile", usual, {x, argument("repeat_times", roles::copies, Form::integers)},
            meanings::tile(), 6),
      entry("transpose", all, {x, argument("perm", Role::axes, Form::integers)},
            meanings::permute()),
      entry("tril", wide | bools, {x, diagonal}, meanings::triangle(false)),
      entry("triu", wide, {x, diagonal}, meanings::triangle(true)),
      entry("unbind", usual, {input("input"), axis}, unstack()),
      entry("unstack", wide, {x, axis}, unstack()),
  };
}

}  // namespace tensorproof::paddle
