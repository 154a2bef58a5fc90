#include <algorithm>

#include "generator/recipes/recipes.hpp"
#include "generator/recipes/sampling/settings.hpp"

namespace tensorproof::recipes {
namespace {

/// The dtype of a call's integer scalars.
DType draw_scalar_dtype(Draw& draw) {
  return draw.among("scalar dtype", {DType::int64, DType::int32});
}

Tensor whole_scalar_of(DType dtype, std::int64_t value) {
  return Tensor::of(dtype, {}, {Int{value}});
}

/// Powers of two, primes and composites each have an algorithm of their own.
std::int64_t draw_transform_length(Draw& draw) {
  return draw.among<std::int64_t>("length", {4, 1, 2, 3, 5, 6, 7, 8, 9, 12, 16, 17, 30});
}

/// Each is a level of one option: whether it is inverse, one-sided, and of a complex input.
struct TransformKind {
  bool inverse;
  bool onesided;
  bool complex;
};

/// A one-sided spectrum has real ends. `length` is that of its signal.
Tensor with_real_ends(const Tensor& spectrum, std::size_t axis, std::int64_t length) {
  return {spectrum.dtype(), spectrum.shape(), [&](std::size_t i) {
            const Shape at = unravel(i, spectrum.shape());
            const bool is_end = at[axis] == 0 || 2 * at[axis] == length;
            return at.back() == 1 && is_end ? convert(Int{0}, spectrum.dtype()) : spectrum[i];
          }};
}

void set_transform_axis(Draw& draw, std::int64_t axis, std::int64_t count, std::size_t spelling) {
  const bool is_input = draw.op().versions.front().since >= 20;
  if (spelling == 0 && axis == (is_input ? count - 2 : 1)) return;
  const std::int64_t spelt = spelling == 2 ? axis - count : axis;
  draw.set(roles::fourier_axis,
           is_input ? Value(whole_scalar_of(DType::int64, spelt)) : Value(Int{spelt}));
}

Draft build_dft(Draw& draw) {
  const auto kind = draw.among<TransformKind>("kind", {{false, false, false},
                                                       {false, false, true},
                                                       {true, false, true},
                                                       {true, false, false},
                                                       {false, true, false},
                                                       {true, true, true}});
  const std::int64_t length = draw_transform_length(draw);
  // The dims before the parts, with -1 for the signal's.
  auto shape = draw.among<Shape>(
      "layout", {{1, -1}, {2, -1}, {0, -1}, {1, -1, 3}, {2, 2, -1}, {-1, 2}, {-1}});
  const std::size_t fit = draw.level("dft_length", 4);  // omitted, the same, padded or cut
  const std::size_t spelling = draw.level("axis", 3);
  const DType scalar = draw_scalar_dtype(draw);
  const bool to_real = kind.inverse && kind.onesided;
  const bool has_real_ends = !draw.whether("imaginary ends");
  const std::int64_t full = to_real ? (length / 2) + 1 : length;
  const auto axis = static_cast<std::size_t>(std::ranges::find(shape, -1) - shape.begin());
  shape[axis] = std::array{full, full, (full + 1) / 2, full + 3}.at(fit);
  shape.push_back(kind.complex ? 2 : 1);
  if (rank(shape) == 2 && draw.op().versions.front().since < 20) shape.insert(shape.begin() + 1, 1);
  if (kind.inverse) draw.set(roles::fourier_inverse, true);
  if (kind.onesided) draw.set(roles::onesided, true);
  if (fit > 0) draw.set(roles::fourier_length, whole_scalar_of(scalar, length));
  set_transform_axis(draw, static_cast<std::int64_t>(axis), rank(shape), spelling);
  const Tensor x = draw.data(shape);
  draw.add(to_real && has_real_ends ? with_real_ends(x, axis, fit > 0 ? length : 2 * (full - 1))
                                    : x);
  return draw.done();
}

/// Longer signals, where the errors of roots add up; and one-sided transforms of the wrong input.
void more_dfts(Plan& plan) {
  const auto call = [](Rng& rng, DType dtype, std::int64_t length, bool inverse) {
    return Arguments{{values::dense(rng, dtype, {1, length, inverse ? 2 : 1})},
                     {{roles::fourier_inverse, inverse}}};
  };
  plan.add(
      "long signals",
      [call](Rng& rng, DType dtype, std::int64_t length) {
        return call(rng, dtype, length, rng.one_in(2));
      },
      std::vector{f32, DType::float64}, Shape{31, 32, 33, 49, 64, 100, 127, 128, 257});
  plan.add(
      "one side of the wrong input",
      [call](Rng& rng, std::int64_t parts) {
        Arguments arguments = call(rng, f32, 4, parts == 2);
        arguments.settings = {{roles::fourier_inverse, parts == 1}, {roles::onesided, true}};
        return arguments;
      },
      Shape{1, 2});
}

Draft build_stft(Draw& draw) {
  const std::int64_t length = draw_transform_length(draw);
  const auto batch = draw.among<std::int64_t>("batch", {1, 2, 0});
  const auto step = draw.among<std::int64_t>("frame_step", {2, 1, length, length + 2});
  const auto frames = draw.among<std::int64_t>("frames", {2, 1, 3});
  const bool has_rest = draw.whether("samples left over");
  const std::size_t kind = draw.level("kind", 3);      // one-sided, two-sided, or complex
  const std::size_t framing = draw.level("frame", 4);  // by a window, a length, both or neither
  const DType scalar = draw_scalar_dtype(draw);
  const std::int64_t dim =
      framing == 3 ? length : length + ((frames - 1) * step) + (has_rest ? step - 1 : 0);
  if (kind > 0) draw.set(roles::onesided, false);
  draw.set(roles::frame_step, whole_scalar_of(scalar, step));
  if (framing == 1 || framing == 2)
    draw.set(roles::fourier_length, whole_scalar_of(scalar, length));
  draw.add(draw.data({batch, dim, kind == 2 ? 2 : 1}));
  if (framing % 2 == 0) draw.add(draw.data({length}));
  return draw.done();
}

Draft build_taper(Draw& draw) {
  const auto size = draw.among<std::int64_t>("size", {10, 1, 2, 3, 4, 7, 8, 9, 17, 33, 300});
  draw.set(roles::taper_size, whole_scalar_of(draw_scalar_dtype(draw), size));
  draw.choose(roles::periodic, {Value(), false});
  draw.choose(roles::taper_level, {Value(), 0.5, 20.0});
  draw.choose(roles::taper_cosine, {Value(), 0.25, -7.0});
  if (draw.dtype() != f32) draw.set(Role::dtype, draw.dtype());
  return draw.done();
}

Draft build_mel(Draw& draw) {
  const DType scalar = draw_scalar_dtype(draw);
  const auto rate = draw.among<std::int64_t>("sample_rate", {8192, 16000, 44100});
  draw.set(roles::mel_bands, whole_scalar_of(scalar, draw.among<std::int64_t>("bands", {3, 1, 8})));
  draw.set(roles::fourier_length,
           whole_scalar_of(scalar, draw.among<std::int64_t>("dft_length", {32, 1, 16, 15, 100})));
  draw.set(roles::sample_rate, whole_scalar_of(scalar, rate));
  if (draw.dtype() != f32) draw.set(Role::dtype, draw.dtype());
  const auto edges =
      draw.among("edge dtype", {f32, DType::float64, DType::float16, DType::bfloat16});
  draw.add(tensor_of_reals(edges, {}, {draw.among("lower", {0.0, 20.0, 1000.0})}));
  draw.add(tensor_of_reals(edges, {},
                           {draw.among("upper", {4096.0, 3000.0, static_cast<double>(rate) / 2})}));
  return draw.done();
}

/// The shape of the matrix is settled, though its values are not.
void mel_shapes(Plan& plan) {
  plan.add(
          "shapes",
          [op = plan.op](Rng& rng, std::int64_t length) {
            Arguments call = plainest(*op, rng, f32, build_mel);
            call.settings[roles::fourier_length] = whole_scalar_of(DType::int64, length);
            call.operands = List(2, symbolic_tensor({}));
            return call;
          },
          Shape{1, 2, 15, 16})
      .in(Mode::shape);
}

}  // namespace

Recipe dft() { return by_options<build_dft, more_dfts>(); }
Recipe stft() { return by_options<build_stft>(); }
Recipe taper() { return by_options<build_taper>(); }
Recipe mel() { return by_options<build_mel, mel_shapes>(); }

}  // namespace tensorproof::recipes
