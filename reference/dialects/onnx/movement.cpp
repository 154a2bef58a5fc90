#include "reference/dialects/meanings/movement.hpp"

#include <algorithm>
#include <numeric>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/axis.hpp"
#include "reference/kernels/movement.hpp"

namespace tensorproof::onnx {
namespace {

using dtypes::all, dtypes::bfloat16, dtypes::numbers;
using kernels::BlockOrder, kernels::PadMode;
using meanings::checked, meanings::moving, meanings::with_caveat;
using parameters::index_input, parameters::keyword, parameters::operand, parameters::output_count;

const Rule allowzero_infers{"onnx.allowzero-without-minus-one", Force::must_reject,
                            "With allowzero, a shape does not hold both 0 and -1.", "-1 beside 0"};
const Rule squeezes_ones{"onnx.squeezed-dim-is-1", Force::must_reject,
                         "A dim that is named to be squeezed is 1.", "a dim that is not 1"};
const Rule empty_axes{"onnx.empty-axes-squeeze-nothing", Force::should_hold,
                      "An empty list of axes is not an omitted one, as in NumPy."};
const Rule perm_not_negative{"onnx.perm-not-negative", Force::must_reject,
                             "Each value of perm lies in [0, r - 1].", "a negative axis in perm"};
const Rule flatten_axis{"onnx.flatten-axis-in-range", Force::must_reject,
                        "Flatten's axis lies in [-r, r].", "an axis out of range"};
const Rule index_type{"onnx.indices-of-one-type", Force::should_reject,
                      "The inputs of type Tind are 1-D, and all int32 or all int64.",
                      "indices of the wrong rank or dtype"};
const Rule leading_axes{"onnx.slice-of-leading-axes", Force::should_hold,
                        "Without axes, fewer bounds than dims slice the leading dims."};
const Rule backward_start{"onnx.backward-start-in-range", Force::unspecified,
                          "Before opset 13, a backward slice does not start before the first "
                          "element: NumPy gives nothing then, and later opsets that element."};
const Rule size_for_each_output{"onnx.split-matches-outputs", Force::must_reject,
                                "Split makes as many parts as the node has outputs.",
                                "another number of parts than of outputs"};
const Rule sizes_or_count{"onnx.split-or-num-outputs", Force::should_reject,
                          "Exactly one of split and num_outputs is given.", "both or neither"};
const Rule split_defined{"onnx.split-defined", Force::unspecified,
                         "A list of sizes is not empty, and an uneven split leaves something for "
                         "its last part."};
const Rule one_value{"onnx.scalar-input", Force::unspecified,
                     "Pad's constant_value has rank 0, and Trilu's k is an int64 of rank 0."};
const Rule reflects_again{
    "onnx.reflects-repeatedly", Force::may_refuse,
    "A pad as wide as the dim keeps reflecting, as in NumPy, if it is taken."};
const Rule removes_first{
    "onnx.pad-removes-first", Force::should_hold,
    "Negative pads act first, and past the dim remove padding, as in ONNX's node tests."};
const Rule copies_nothing{
    "onnx.pad-removes-whole-dim", Force::may_refuse,
    "A mode that copies may be refused where negative pads remove a whole dim."};
const Rule no_dims{"onnx.pad-or-slice-of-scalar", Force::may_refuse,
                   "A tensor of rank 0 has no dim to pad or slice, and stays as it is if taken."};
const Rule copies_for_each_dim{"onnx.repeats-for-each-dim", Force::must_reject,
                               "Tile has one count for each dim of the input.",
                               "a list of counts of the wrong length"};

Parameter integer(std::string_view name, Role role, std::optional<Value> fallback) {
  return keyword(name, role, Form::integer, std::move(fallback));
}

Parameter word(std::string_view name, Role role, const char* fallback) {
  return keyword(name, role, Form::word, std::string(fallback));
}

/// An input of type Tind.
Parameter indices(std::string_view name, Role role) { return {name, role, Form::constant_tensor}; }

/// `arguments` with the inputs of type Tind as lists.
Arguments with_listed_indices(Arguments arguments) {
  std::optional<DType> shared;
  for (const Role role : {roles::starts, roles::ends, Role::axes, roles::steps}) {
    if (!arguments.has(role)) continue;
    const Tensor given = arguments[role].as<Tensor>();
    require(rank(given.shape()) == 1 && given.dtype() == shared.value_or(given.dtype()) &&
                DTypes{DType::int32, DType::int64}.contains(given.dtype()),
            index_type);
    shared = given.dtype();
    arguments.settings[role] = List(given.integers().begin(), given.integers().end());
  }
  return arguments;
}

Meaning taking_indices(Meaning meaning) {
  meaning.forward = [forward = meaning.forward](const Arguments& arguments) {
    return forward(with_listed_indices(arguments));
  };
  return meaning;
}

Tensor reshape_or_keep_zeros(const Tensor& x, const Arguments& given) {
  Shape shape = given.integers(Role::shape);
  if (given.flag(roles::allowzero)) {
    require(std::ranges::count(shape, 0) == 0 || std::ranges::count(shape, -1) == 0,
            allowzero_infers);
  } else {
    shape = zero_copies(x.shape(), shape);
  }
  return reshape(x, kernels::inferred_shape(x.size(), shape));
}

Meaning squeeze() {
  const auto lists_nothing = [](const Arguments& given) {
    return given.has(Role::axes) && given.integers(Role::axes).empty();
  };
  return with_caveat(empty_axes, lists_nothing, meanings::squeeze(&squeezes_ones));
}

void no_negative_axis(const Arguments& given) {
  if (!given.has(Role::axes)) return;
  for (const std::int64_t axis : given.integers(Role::axes)) require(axis >= 0, perm_not_negative);
}

Tensor as_matrix(const Tensor& x, const Arguments& given) {
  const Shape& shape = x.shape();
  const std::int64_t axis = given.integer(Role::axis);
  const std::size_t cut =
      axis == rank(shape) ? shape.size() : resolve_axis(axis, rank(shape), flatten_axis);
  return reshape(x, {kernels::as_dim(extent(shape, 0, cut)),
                     kernels::as_dim(extent(shape, cut, shape.size()))});
}

bool of_scalar(const Arguments& given) { return given.tensor().shape().empty(); }

Meaning slice() {
  const auto leaves_dims_out = [](const Arguments& given) {
    return !given.has(Role::axes) &&
           given.integers(roles::starts).size() < given.tensor().shape().size();
  };
  return with_caveat(no_dims, of_scalar,
                     with_caveat(leading_axes, leaves_dims_out, meanings::slice()));
}

Meaning slice_before_13() {
  Meaning meaning = slice();
  meaning.forward = [forward = meaning.forward](const Arguments& given) {
    Result result = forward(given);
    const Shape& shape = given.tensor().shape();
    const Shape steps = given.has(roles::steps) ? given.integers(roles::steps) : Shape();
    for (std::int64_t i = 0; i < rank(steps); ++i) {
      const std::int64_t axis = given.has(Role::axes) ? given.integers(Role::axes)[i] : i;
      const std::int64_t dim = shape[resolve_axis(axis, rank(shape))];
      require(steps[i] > 0 || dim == 0 || given.integers(roles::starts)[i] >= -dim, backward_start);
    }
    return result;
  };
  return meaning;
}

Shape listed_or_equal_sizes(std::int64_t dim, const Arguments& given) {
  if (!given.has(roles::sections)) return kernels::equal_sizes(dim, given.integer(Role::outputs));
  const Shape sizes = given.integers(roles::sections);
  require(!sizes.empty(), split_defined);
  require(rank(sizes) == given.integer(Role::outputs), size_for_each_output);
  return sizes;
}

Shape listed_or_counted_sizes(std::int64_t dim, const Arguments& given) {
  require(given.has(roles::sections) != given.has(roles::parts), sizes_or_count);
  if (given.has(roles::sections)) return listed_or_equal_sizes(dim, given);
  const std::int64_t count = given.integer(roles::parts);
  require(count == given.integer(Role::outputs), size_for_each_output);
  if (count < 1 || dim % count == 0) return kernels::equal_sizes(dim, count);
  const Shape sizes = kernels::sizes_of_at_most(dim, (dim / count) + 1);
  require(rank(sizes) == count, split_defined);
  return sizes;
}

/// `pads` has the beginning of each axis, and then the end of each.
std::vector<kernels::Margin> margins_of(const Arguments& given) {
  std::vector<kernels::Margin> margins(given.tensor().shape().size());
  std::vector<std::size_t> axes(margins.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (given.has(Role::axes)) {
    axes = kernels::axis_positions(given.integers(Role::axes), std::ssize(margins));
  }
  const Shape pads = given.integers(roles::pads);
  require(pads.size() == 2 * axes.size(), rules::pads_paired);
  for (std::size_t i = 0; i < axes.size(); ++i) margins[axes[i]] = {pads[i], pads[axes.size() + i]};
  return margins;
}

/// What the padding of one dim rests on, beyond the text of the specification.
const Rule* pad_caveat(const kernels::Margin& margin, std::int64_t dim, PadMode mode) {
  const Int kept = margin.kept(dim);
  if (mode == PadMode::constant) return kept < 0 ? &removes_first : nullptr;
  if (kept == 0 && dim > 0) return &copies_nothing;
  if (margin.widest() <= 0) return nullptr;
  if (mode == PadMode::reflect && margin.widest() >= kept) return &reflects_again;
  return mode == PadMode::wrap && kept < dim ? &removes_first : nullptr;
}

/// The default constant is 0, which float8_e8m0fnu lacks.
void leave_padding_open(const Tensor& x, const std::vector<kernels::Margin>& margins,
                        Expected& padded) {
  const Tensor zeros(DType::boolean, x.shape(), [](std::size_t /*index*/) { return Int{0}; });
  const Tensor is_padding = kernels::pad(zeros, margins, PadMode::constant, Int{1});
  for (std::size_t i = 0; i < is_padding.size(); ++i) {
    if (is_padding.integers()[i] != 0) padded.choices[i] = {};
  }
}

Meaning pad(bool wraps) {
  const auto padded = [wraps](const Arguments& given) {
    const Tensor& x = given.tensor();
    const auto mode = chosen<PadMode>(given.word(roles::pad_mode), {{"constant", PadMode::constant},
                                                                    {"reflect", PadMode::reflect},
                                                                    {"edge", PadMode::edge},
                                                                    {"wrap", PadMode::wrap}});
    require(wraps || mode != PadMode::wrap, rules::word_listed);
    Element fill = Int{0};
    if (const auto* constant = given.operands.back().find<Tensor>()) {
      same_dtype(given.operands);
      require(constant->shape().empty(), one_value);
      if (constant->has_data()) fill = (*constant)[0];
    }
    const std::vector<kernels::Margin> margins = margins_of(given);
    Result result = exactly(kernels::pad(x, margins, mode, fill));
    if (x.dtype() == DType::float8_e8m0fnu && x.has_data() && mode == PadMode::constant &&
        !given.operand(1)) {
      leave_padding_open(x, margins, result.outputs.front());
    }
    for (std::size_t axis = 0; axis < margins.size(); ++axis) {
      if (const Rule* caveat = pad_caveat(margins[axis], x.shape()[axis], mode)) {
        result.caveats.push_back(caveat);
      }
    }
    return result;
  };
  return taking_indices(
      with_caveat(no_dims, of_scalar, meanings::movement(families::pad, "pad", padded, {1})));
}

void count_for_each_dim(const Arguments& given) {
  require(given.integers(roles::copies).size() == given.tensor().shape().size(),
          copies_for_each_dim);
}

Tensor trilu(const Tensor& x, const Arguments& given) {
  std::int64_t k = 0;
  if (const auto* diagonal = given[roles::diagonal].find<Tensor>()) {
    require(diagonal->dtype() == DType::int64 && diagonal->shape().empty(), one_value);
    k = static_cast<std::int64_t>(diagonal->integers().front());
  }
  return kernels::triangle(x, k, given.flag(roles::upper));
}

Meaning blocks(std::string_view name, Tensor (*kernel)(const Tensor&, std::int64_t, BlockOrder)) {
  Meaning meaning =
      moving(families::blocks, name, [kernel](const Tensor& x, const Arguments& given) {
        require(rank(x.shape()) == 4, rules::blocks_rank);
        const auto order = chosen<BlockOrder>(
            given.has(roles::block_order) ? given.word(roles::block_order) : "DCR",
            {{"DCR", BlockOrder::block_major}, {"CRD", BlockOrder::channel_major}});
        return kernel(x, given.integer(roles::block_size), order);
      });
  // The specification's NumPy code rounds down, and fails only if that loses elements.
  const Meaning of_empty =
      meanings::softened({&rules::blocks_divide}, rules::call_described, meaning);
  meaning.forward = [empty = of_empty.forward, full = meaning.forward](const Arguments& given) {
    if (given.tensor().size() != 0) return full(given);
    // That code also fails on a block of more elements than int64 counts.
    const Int side = given.integer(roles::block_size);
    require(side < 0 || side * side <= INT64_MAX, rules::call_described);
    return empty(given);
  };
  return meaning;
}

Tensor reverse_sequence(const Tensor& x, const Arguments& given) {
  return kernels::reverse_sequences(x, given.tensors().back(), given.integer(Role::axis),
                                    given.integer(roles::second_axis));
}

Result shape_of(const Arguments& given) {
  const Shape& dims = given.tensor().shape();
  const auto bound = [&](Role role, std::int64_t omitted) {
    return given.has(role) ? given.integer(role) : omitted;
  };
  const kernels::Stride kept = kernels::clamped_stride({rank(dims)}, 0, bound(Role::axis, 0),
                                                       bound(roles::second_axis, INT64_MAX));
  return exactly(
      Tensor(DType::int64, {kept.count}, [&](std::size_t i) { return Int{dims[kept.first + i]}; }));
}

Result count_of_elements(const Arguments& given) {
  return exactly(Tensor::of(DType::int64, {}, {Int{given.tensor().size()}}));
}

std::vector<Operator> shapes() {
  const Parameter data = operand("data");
  const Parameter input = operand("input");
  const Parameter blocksize = integer("blocksize", roles::block_size, {});
  const Parameter order = word("mode", roles::block_order, "DCR");
  const Meaning shape{families::axis_pair, "shape", shape_of};
  const Meaning to_depth = blocks("space_to_depth", kernels::space_to_depth);
  return {
      {"DepthToSpace",
       all_at({11, 13, 28}),
       {input, blocksize, order},
       blocks("depth_to_space", kernels::depth_to_space)},
      {"Flatten",
       with_narrow(all_at({11, 13, 21, 23, 24, 25}), 19),
       {input, integer("axis", Role::axis, Int{1})},
       moving(families::axis_pair, "flatten", as_matrix)},
      {"Identity",
       with_narrow(all_at({1, 13, 14, 16, 19, 21, 23, 24, 25}), 19),
       {input},
       meanings::identity()},
      {"Reshape",
       all_at({5, 13}),
       {data, index_input("shape", Role::shape)},
       meanings::reshaping(zero_copies)},
      {"Reshape",
       with_narrow(all_at({14, 19, 21, 23, 24, 25}), 19),
       {data, index_input("shape", Role::shape),
        keyword("allowzero", roles::allowzero, Form::flag_code, false)},
       moving(families::reshaping, "reshape", reshape_or_keep_zeros)},
      {"Shape", all_at({1, 13}), {data}, shape},
      {"Shape",
       with_narrow(all_at({15, 19, 21, 23, 24, 25}), 19),
       {data, integer("start", Role::axis, Int{0}), integer("end", roles::second_axis, Value())},
       shape},
      {"Size",
       with_narrow(all_at({1, 13, 19, 21, 23, 24, 25}), 19),
       {data},
       {families::axis_pair, "size", count_of_elements}},
      {"SpaceToDepth", all_at({1, 13}), {input, blocksize}, to_depth},
      {"SpaceToDepth", all_at({28}), {input, blocksize, order}, to_depth},
      {"Squeeze",
       all_at({11}),
       {data, keyword("axes", Role::axes, Form::integers, Value())},
       squeeze()},
      {"Squeeze",
       with_narrow(all_at({13, 21, 23, 24, 25}), 19),
       {data, index_input("axes", Role::axes).optional()},
       squeeze()},
      {"Transpose",
       with_narrow(all_at({1, 13, 21, 23, 24, 25}), 19),
       {data, keyword("perm", Role::axes, Form::integers, Value())},
       checked(no_negative_axis, meanings::permute())},
  };
}

std::vector<Operator> parts_and_copies() {
  const Parameter data = operand("data");
  const Parameter input = operand("input");
  const Parameter axis = integer("axis", Role::axis, Int{0});
  const Parameter axes = indices("axes", Role::axes).optional();
  const Parameter sizes = index_input("split", roles::sections).optional();
  const Parameter pads = index_input("pads", roles::pads);
  const Parameter constant = operand("constant_value").optional();
  const Parameter mode = word("mode", roles::pad_mode, "constant");
  const Signature bounds{data, indices("starts", roles::starts), indices("ends", roles::ends), axes,
                         indices("steps", roles::steps).optional()};
  return {
      {"Pad", {{11, numbers - bfloat16}, {13, all}}, {data, pads, constant, mode}, pad(false)},
      {"Pad", all_at({18}), {data, pads, constant, axes, mode}, pad(false)},
      {"Pad",
       with_narrow(all_at({19, 21, 23, 24, 25}), 21),
       {data, pads, constant, axes, mode},
       pad(true)},
      {"ReverseSequence",
       all_at({10, 28}),
       {input, operand("sequence_lens").of({DType::int64}),
        integer("batch_axis", Role::axis, Int{1}),
        integer("time_axis", roles::second_axis, Int{0})},
       moving(families::reverse_sequence, "reverse_sequence", reverse_sequence)},
      {"Slice", all_at({11}), bounds, taking_indices(slice_before_13())},
      {"Slice", all_at({13}), bounds, taking_indices(slice())},
      {"Split",
       all_at({11}),
       {input, axis, keyword("split", roles::sections, Form::integers, Value()), output_count(1)},
       meanings::split(listed_or_equal_sizes)},
      {"Split",
       all_at({13}),
       {input, sizes, axis, output_count(1)},
       meanings::split(listed_or_equal_sizes)},
      {"Split",
       all_at({18}),
       {input, sizes, axis, integer("num_outputs", roles::parts, Value()), output_count(1)},
       meanings::split(listed_or_counted_sizes)},
      {"Tile",
       all_at({6, 13}),
       {input, index_input("repeats", roles::copies)},
       checked(count_for_each_dim, meanings::tile())},
      {"Trilu",
       all_at({14}),
       {input, Parameter{"k", roles::diagonal, Form::constant_tensor}.optional(),
        keyword("upper", roles::upper, Form::flag_code, true)},
       moving(families::triangle, "triu", trilu)},
  };
}

}  // namespace

std::vector<Operator> movement() {
  Tables tables;
  for (const auto& table : {shapes(), parts_and_copies()}) tables.add(table);
  return tables.by_name();
}

}  // namespace tensorproof::onnx
