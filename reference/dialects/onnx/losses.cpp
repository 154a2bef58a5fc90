#include "reference/dialects/meanings/sequence.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/loss/likelihood.hpp"

namespace tensorproof::onnx {
namespace {

using kernels::LossReduction;
using parameters::keyword, parameters::operand, parameters::output_count;

Signature class_loss_signature(std::string_view scores, std::string_view targets,
                               std::string_view weights) {
  return {operand(scores), operand(targets).of({DType::int32, DType::int64}),
          operand(weights).optional(),
          keyword("ignore_index", roles::loss::ignored, Form::integer, Value()),
          keyword("reduction", roles::loss::reduction, Form::word, std::string("mean"))};
}

LossReduction named_loss_reduction(const std::string& word) {
  if (word == "none") return LossReduction::none;
  require(word == "sum" || word == "mean", rules::word_listed);
  return word == "sum" ? LossReduction::sum : LossReduction::mean;
}

kernels::ClassLoss class_loss_of(const Arguments& given) {
  one_layer_dtype(given, {1});
  kernels::ClassLoss call{.scores = given.tensor(),
                          .targets = given.tensors()[1],
                          .weights = given.operand(2),
                          .reduction = named_loss_reduction(given.word(roles::loss::reduction))};
  if (given.has(roles::loss::ignored)) call.ignored = given.integer(roles::loss::ignored);
  return call;
}

}  // namespace

std::vector<Operator> losses() {
  Signature cross_entropy = class_loss_signature("scores", "labels", "weights");
  cross_entropy.push_back(output_count(1));
  return {
      {"NegativeLogLikelihoodLoss", floats_at({12, 13, 22}, 22),
       class_loss_signature("input", "target", "weight"),
       meanings::layer(layer_family("loss"), "nll_loss",
                       [](const Arguments& given) {
                         return kernels::negative_log_likelihood(class_loss_of(given));
                       })},
      {"SoftmaxCrossEntropyLoss", floats_at({12, 13}, 13), cross_entropy,
       meanings::layer(layer_family("loss"), "cross_entropy",
                       [](const Arguments& given) {
                         return kernels::softmax_cross_entropy(class_loss_of(given),
                                                               given.integer(Role::outputs) > 1);
                       })},
  };
}

}  // namespace tensorproof::onnx
