#include "reference/dialects/meanings/layouts.hpp"

#include <algorithm>
#include <array>

#include "reference/dialects/meanings/leniency.hpp"
#include "reference/kernels/relayout.hpp"

namespace tensorproof::meanings {
namespace {

/// A change of layout for the first operand and its cotangents, and the way back for each output
/// and for that operand's gradient.
struct Relayout {
  std::function<bool(const Arguments&)> applies;
  Tensor (*there)(const Tensor&);
  Expected (*back)(const Expected&);
};

Meaning relaid(const Relayout& layout, const Meaning& inner) {
  const auto moved = [layout](Arguments given) {
    given.operands.front() = layout.there(given.tensor());
    return given;
  };
  Meaning outer = inner;
  outer.forward = [=](const Arguments& given) {
    if (!layout.applies(given)) return inner.forward(given);
    Result result = inner.forward(moved(given));
    for (Expected& output : result.outputs) output = layout.back(output);
    return result;
  };
  outer.backward = [=](const Arguments& given, List cotangents) {
    if (!layout.applies(given)) return inner.backward(given, cotangents);
    for (Value& seed : cotangents) {
      if (seed.is<Tensor>()) seed = layout.there(seed.as<Tensor>());
    }
    Outputs gradients = inner.backward(moved(given), cotangents);
    gradients.front() = layout.back(gradients.front());
    return gradients;
  };
  return outer;
}

Tensor in_a_batch(const Tensor& x) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), 1);
  return reshape(x, shape);
}

Expected out_of_the_batch(const Expected& output) {
  const Shape& shape = output.value.as<Tensor>().shape();
  return kernels::reshaped(output, {shape.begin() + 1, shape.end()});
}

bool has_channels_last(const Arguments& given) {
  if (!given.has(roles::data_format)) return false;
  constexpr auto known =
      std::to_array<std::string_view>({"NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC"});
  const std::string& format = given.word(roles::data_format);
  require(std::ranges::count(known, format) == 1, rules::word_listed);
  const bool last = format[1] != 'C';
  require(!last || format.size() == given.tensor().shape().size(), rules::call_described);
  return last;
}

Tensor channels_first(const Tensor& x) {
  return kernels::with_dim_moved(x, x.shape().size() - 1, 1);
}

Expected channels_last(const Expected& output) {
  return kernels::with_dim_moved(output, 1, output.value.as<Tensor>().shape().size() - 1);
}

}  // namespace

Meaning translated(const std::function<Arguments(const Arguments&)>& translate, Meaning meaning) {
  meaning.forward = [translate, forward = meaning.forward](const Arguments& given) {
    return forward(translate(given));
  };
  if (!meaning.backward) return meaning;
  meaning.backward = [translate, backward = meaning.backward](const Arguments& given,
                                                              const List& cotangents) {
    return backward(translate(given), cotangents);
  };
  return meaning;
}

Meaning with_optional_batch(std::int64_t dims, const Meaning& meaning) {
  const auto unbatched = [dims](const Arguments& given) {
    return rank(given.tensor().shape()) == dims + 1;
  };
  return relaid({unbatched, in_a_batch, out_of_the_batch}, meaning);
}

Meaning in_either_format(const Meaning& meaning) {
  return relaid({has_channels_last, channels_first, channels_last}, meaning);
}

}  // namespace tensorproof::meanings
