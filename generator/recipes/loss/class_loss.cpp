#include "generator/recipes/recipes.hpp"
#include "generator/recipes/scaled_draws.hpp"
#include "reference/dialects/meanings/sequence.hpp"

namespace tensorproof::recipes {
namespace {

/// Every other target is `ignored`, if that is given.
Tensor class_targets(Rng& rng, DType dtype, const Shape& shape, std::int64_t classes,
                     std::optional<std::int64_t> ignored) {
  return {dtype, shape, [&](std::size_t i) {
            return Int{ignored && i % 2 == 1 ? *ignored : rng.between(0, classes - 1)};
          }};
}

Draft class_loss_call(Draw& draw) {
  const auto batch = draw.among<std::int64_t>("batch", {4, 1, 9, 0});
  const auto classes = draw.among<std::int64_t>("classes", {3, 1, 2, 8, 17, 33});
  const auto further = draw.among<Shape>("further dims", {{}, {2}, {1}, {2, 3}, {2, 1, 2}});
  const DType index = draw.whether("int32 targets") ? DType::int32 : DType::int64;
  // A class, a negative number, one past the classes, or one that no target has.
  const Value ignored = draw.choose(roles::loss::ignored, {Value(), Int{classes - 1}, Int{-1},
                                                           Int{-100}, Int{classes}, Int{255}});
  const bool weighted = draw.whether("weights");
  draw.choose(roles::loss::reduction,
              {Value(), std::string("none"), std::string("sum"), std::string("mean")});
  draw.choose(Role::outputs, {Int{1}, Int{2}});
  draw.is_whole();
  Shape scores{batch, classes};
  Shape samples{batch};
  scores.insert(scores.end(), further.begin(), further.end());
  samples.insert(samples.end(), further.begin(), further.end());
  if (element_count(scores) > 300) return std::nullopt;
  std::optional<std::int64_t> planted;
  if (ignored.is<Int>() && ignored.as<Int>() != 255) {
    planted = static_cast<std::int64_t>(ignored.as<Int>());
  }
  const Tensor drawn = draw.data(scores);
  const bool logarithms = draw.op().meaning.kernel == "nll_loss";
  draw.add(logarithms ? drawing::mapped(drawn, [](double x) { return -std::abs(x); }) : drawn);
  draw.add(class_targets(draw.rng(), index, samples, classes, planted));
  if (weighted) {
    draw.add(drawing::mapped(draw.data({classes}), [](double x) { return std::abs(x) / 2; }));
  }
  return draw.done();
}

Arguments reduced_as(Arguments call, const std::string& reduction) {
  call.settings[roles::loss::reduction] = reduction;
  return call;
}

void class_loss_classes(Plan& plan) {
  const Operator* op = plan.op;
  const std::vector<std::string> reductions{"none", "sum", "mean"};
  // Scores that overflow exp without a shift, and gaps at which a probability underflows.
  plan.add(
          "offsets and gaps",
          [op](Rng& rng, DType dtype, double gain, double offset) {
            Arguments call = drawing::with_levels(*op, rng, class_loss_call, {}, dtype);
            call.operands[0] =
                drawing::mapped(call.tensor(), [&](double x) { return (x * gain) + offset; });
            return reduced_as(call, "none");
          },
          plan.dtypes(), std::vector{1.0, 256.0}, std::vector{0.0, 96.0, -768.0})
      .keeps_blunt = false;
  // What an ignored sample or another class holds stays out of the loss, even times a weight of 0.
  plan.add(
      "masked scores",
      [](Rng& /*rng*/, double masked, const std::string& reduction, std::int64_t weighted) {
        Arguments call{{Tensor::of(f32, {2, 3}, {-1.0, -HUGE_VAL, -2.0, masked, masked, masked}),
                        Tensor::of(DType::int64, {2}, {Int{2}, Int{1}})},
                       {{roles::loss::ignored, Int{1}}}};
        if (weighted == 1) call.operands.emplace_back(Tensor::of(f32, {3}, {0.5, 2.0, 1.5}));
        return reduced_as(call, reduction);
      },
      std::vector<double>{-HUGE_VAL, NAN}, reductions, Shape{0, 1});
  // An ignored value beyond 32 bits is not the class that its low bits name.
  plan.add(
      "wide and total ignoring",
      [](Rng& rng, DType index, std::int64_t ignored, const std::string& reduction) {
        const Arguments call{
            {values::moderate(rng, f32, {2, 3}), Tensor::of(index, {2}, {Int{1}, Int{1}})},
            {{roles::loss::ignored, Int{ignored}}}};
        return reduced_as(call, reduction);
      },
      std::vector{DType::int32, DType::int64}, Shape{1, (1LL << 32) + 1}, reductions);
  plan.add(
          "many samples",
          [](Rng& rng, DType dtype, std::int64_t batch, const std::string& reduction) {
            const Arguments call{{drawing::mapped(values::moderate(rng, dtype, {batch, 2}),
                                                  [](double x) { return -std::abs(x); }),
                                  class_targets(rng, DType::int64, {batch}, 2, std::nullopt)}};
            return reduced_as(call, reduction);
          },
          plan.dtypes(), Shape{33, 257}, reductions)
      .keeps_blunt = false;
}

}  // namespace

Recipe loss() { return by_options<class_loss_call, class_loss_classes>(); }

}  // namespace tensorproof::recipes
