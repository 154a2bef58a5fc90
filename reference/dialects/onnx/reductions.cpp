#include <cmath>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/sets.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/axis.hpp"
#include "reference/kernels/softmax.hpp"

namespace tensorproof::onnx {
namespace {

namespace folds = kernels::folds;
using dtypes::all, dtypes::bfloat16, dtypes::bools, dtypes::floats, dtypes::numbers;
using kernels::End, kernels::Ties;
using parameters::index_input, parameters::keyword, parameters::operand, parameters::output_count;
using Table = std::vector<Operator>;
using Versions = std::vector<Version>;

constexpr AxisRules axes{AxisRules::OfScalar::out_of_range, AxisRules::IfEmpty::by_flag};
constexpr DTypes bytes{DType::int8, DType::uint8};

const Rule mean_of_nothing{"onnx.mean-of-nothing", Force::unspecified,
                           "The mean of an empty set of values is undefined."};
const Rule empty_before_13{"onnx.empty-set-before-13", Force::should_hold,
                           "Before opset 13, an empty set reduces to what later versions state."};
const Rule root_in_full{"onnx.l2-root-in-full", Force::should_hold,
                        "ReduceL2 keeps the precision of a 64-bit dtype, although its function "
                        "body takes the root in float32."};
const Rule beyond_float64{"onnx.integers-beyond-float64", Force::should_hold,
                          "A mean or L2 norm of integers is exact even where float64, in which "
                          "NumPy computes it, is not."};
const Rule two_outputs{"topk.two-outputs", Force::must_reject,
                       "TopK has two outputs, and neither is optional.",
                       "another count of outputs"};

Parameter flag(std::string_view name, Role role, bool usual) {
  return keyword(name, role, Form::flag_code, usual);
}

Parameter axis(std::int64_t usual) {
  return keyword("axis", Role::axis, Form::integer, Int{usual});
}

/// An empty attribute may be read as an omitted one, or as NumPy reads an empty tuple.
bool omits_or_lists_axes(const Arguments& arguments) {
  return !arguments.has(Role::axes) || !arguments.integers(Role::axes).empty();
}

bool reduces_nothing(const Arguments& arguments) {
  const Lanes lanes = lanes_of(arguments, axes);
  return lanes.length() == 0 && lanes.count() > 0;
}

/// The axes are an attribute in the `old` versions, and an input in the `recent` ones.
void reduce(Table& table, std::string_view name, const Versions& old, const Versions& recent,
            const Meaning& meaning) {
  const Parameter keepdims = flag("keepdims", roles::keepdims, true);
  const Signature signature{operand("data"), keyword("axes", Role::axes, Form::integers, Value()),
                            keepdims};
  const Meaning listed = meanings::described_if(omits_or_lists_axes, meaning);
  const auto at_13 = std::ranges::find(old, 13, &Version::since);
  table.push_back({name,
                   {old.begin(), at_13},
                   signature,
                   meanings::with_caveat(empty_before_13, reduces_nothing, listed)});
  if (at_13 != old.end()) table.push_back({name, {*at_13}, signature, listed});
  table.push_back({name,
                   recent,
                   {operand("data"), index_input("axes", Role::axes).optional(), keepdims,
                    flag("noop_with_empty_axes", roles::keep_without_axes, false)},
                   meaning});
}

void has_mean(const Arguments& arguments) { require(!reduces_nothing(arguments), mean_of_nothing); }

bool has_64_bits(const Arguments& arguments) { return bits(arguments.tensor().dtype()) == 64; }

/// `meaning`, where the sum of the integers, or of their squares, may need more than 53 bits.
Meaning minding_float64(bool squared, const Meaning& meaning) {
  const auto applies = [squared](const Arguments& arguments) {
    double total = 0;
    for (const Int element : arguments.tensor().integers()) {
      const double size = std::abs(static_cast<double>(element));
      total += squared ? size * size : size;
    }
    return total >= 0x1p53;
  };
  return meanings::with_caveat(beyond_float64, applies, meaning);
}

bool has_elements(const Arguments& arguments) { return arguments.tensor().size() > 0; }

void sums(Table& table) {
  const Versions old{{11, wide_numbers - bfloat16}, {13, wide_numbers}};
  const Versions recent{{18, wide_numbers}};
  const Versions logarithms{{18, wide_numbers}, {28, floats}};
  const auto of = [](const LaneKernel& fold) { return meanings::reduction(fold, axes); };
  reduce(table, "ReduceSum", {old[0]}, {old[1]}, of(folds::sum()));
  reduce(table, "ReduceMean", old, recent,
         meanings::checked(has_mean, minding_float64(false, of(folds::mean()))));
  reduce(table, "ReduceProd", old, recent, of(folds::product()));
  reduce(table, "ReduceL1", old, recent, of(folds::l1_norm()));
  reduce(table, "ReduceL2", old, recent, minding_float64(true, of(folds::l2_norm())));
  // The function body came with the last of its entries.
  table.back().meaning = meanings::with_caveat(root_in_full, has_64_bits, table.back().meaning);
  reduce(table, "ReduceSumSquare", old, recent, of(folds::sum_of_squares()));
  reduce(table, "ReduceLogSum", old, logarithms, of(folds::log_of_sum()));
  // Its function body takes exp in float64, with no shift.
  reduce(table, "ReduceLogSumExp", old, logarithms,
         meanings::with_caveat(rules::beyond_exp, is_beyond_exp, of(folds::log_sum_exp())));
}

void extremes(Table& table, End end, std::string_view value, std::string_view position) {
  const DTypes taken = wide_numbers | bytes;
  reduce(table, value, {{11, wide_numbers - bfloat16}, {12, taken - bfloat16}, {13, taken}},
         {{18, taken}, {20, taken | bools}},
         meanings::minding_nan(rules::nan_is_extreme,
                               meanings::lane_extreme(end, axes, kernels::Share::unspecified)));
  Signature signature{operand("data"), axis(0), flag("keepdims", roles::keepdims, true)};
  table.push_back(
      {position,
       {{11, numbers - bfloat16}},
       signature,
       meanings::described_if(has_elements, meanings::extreme_position(end, axes, Ties::any))});
  signature.push_back(flag("select_last_index", roles::last_of_ties, false));
  table.push_back({position,
                   {{12, numbers - bfloat16}, {13, numbers}},
                   signature,
                   meanings::extreme_position(end, axes, Ties::first)});
}

Operator cumulative(std::string_view name, const Versions& versions, const LaneKernel& partials) {
  return {name,
          versions,
          {operand("x"),
           {"axis", Role::axis, Form::constant_tensor},
           flag("exclusive", roles::exclusive, false),
           flag("reverse", roles::from_the_end, false)},
          meanings::cumulative(partials, axes)};
}

/// Before opset 13, the input is seen as a matrix whose rows are all dims from `axis` on.
RowAxes from_axis_on(std::int64_t axis, std::int64_t rank) {
  return {resolve_axis(axis, rank), static_cast<std::size_t>(rank)};
}

void k_and_two_outputs(const Arguments& arguments) {
  require(arguments.integer(Role::outputs) == 2, two_outputs);
  require(arguments.integers(roles::top_count) != Shape{0}, rules::top_count_positive);
}

}  // namespace

std::vector<Operator> reductions() {
  Table table{
      cumulative("CumProd", {{26, wide_numbers}}, kernels::partial_products()),
      cumulative("CumSum", {{11, wide_numbers - dtypes::half_floats}, {14, wide_numbers}},
                 kernels::partial_sums()),
      {"Hardmax",
       {{11, floats - bfloat16}},
       {operand("input"), axis(1)},
       meanings::hardmax(from_axis_on)},
      {"Hardmax", {{13, floats}}, {operand("input"), axis(-1)}, meanings::hardmax(along_axis)},
      {"LogCumSumExp",
       {{29, floats}},
       {operand("X"), axis(0)},
       meanings::cumulative(kernels::partial_log_sum_exps(), axes)},
      {"LogSoftmax",
       {{11, floats - bfloat16}},
       {operand("input"), axis(1)},
       meanings::rowwise(kernels::log_softmax(), from_axis_on)},
      {"LogSoftmax",
       {{13, floats}},
       {operand("input"), axis(-1)},
       meanings::rowwise(kernels::log_softmax(), along_axis)},
      {"Softmax",
       {{11, floats - bfloat16}},
       {operand("input"), axis(1)},
       meanings::rowwise(kernels::softmax(), from_axis_on)},
      {"Softmax",
       {{13, floats}},
       {operand("input"), axis(-1)},
       meanings::rowwise(kernels::softmax(), along_axis)},
      {"TopK",
       {{11, numbers - bfloat16}, {24, numbers}},
       {operand("X"), index_input("K", roles::top_count), axis(-1),
        flag("largest", roles::descending, true), flag("sorted", roles::in_order, true),
        output_count(2)},
       meanings::minding_nan(rules::nan_unordered,
                             meanings::checked(k_and_two_outputs, meanings::top_k(axes, true)))},
      {"Unique",
       {{11, all - bfloat16}, {28, all}},
       {operand("X"), keyword("axis", Role::axis, Form::integer, Value()),
        flag("sorted", roles::in_order, true), output_count(1)},
       meanings::unique("unique", {.flat_inverse = true})},
  };
  sums(table);
  extremes(table, End::largest, "ReduceMax", "ArgMax");
  extremes(table, End::smallest, "ReduceMin", "ArgMin");
  return table;
}

}  // namespace tensorproof::onnx
