#include "reference/dialects/meanings/leniency.hpp"
#include "reference/dialects/meanings/sampling.hpp"
#include "reference/dialects/onnx/onnx.hpp"
#include "reference/dialects/parameters.hpp"
#include "reference/kernels/spectral/fourier.hpp"
#include "reference/kernels/spectral/tapers.hpp"

namespace tensorproof::onnx {
namespace {

using parameters::keyword, parameters::operand;

Parameter scalar_input(std::string_view name, Role role) {
  return {name, role, Form::constant_tensor};
}

std::optional<std::int64_t> whole_scalar(const Arguments& given, Role role,
                                         DTypes taken = {DType::int32, DType::int64}) {
  if (!given.has(role)) return std::nullopt;
  const auto* tensor = given[role].find<Tensor>();
  if (tensor == nullptr) return given.integer(role);
  require(taken.contains(tensor->dtype()) && tensor->shape().empty(), rules::setting_form);
  return static_cast<std::int64_t>(tensor->integers().front());
}

/// For inputs that share a type constraint.
void one_scalar_dtype(const Arguments& given, std::initializer_list<Role> alike) {
  List tensors;
  for (const Role role : alike) {
    if (given.has(role)) tensors.push_back(given[role]);
  }
  same_dtype(tensors);
}

/// Opset 17 describes a batch dim before the signal's.
Operator dft_at(int opset) {
  const auto forward = [opset](const Arguments& given) {
    require(opset >= 20 || rank(given.tensor().shape()) != 2, rules::call_described);
    return kernels::dft(given.tensor(),
                        whole_scalar(given, roles::fourier_axis, {DType::int64}).value_or(-2),
                        {whole_scalar(given, roles::fourier_length), given.flag(roles::onesided),
                         given.flag(roles::fourier_inverse)});
  };
  return {"DFT",
          {{opset, dtypes::floats}},
          {operand("input"), scalar_input("dft_length", roles::fourier_length).optional(),
           opset < 20 ? keyword("axis", roles::fourier_axis, Form::integer, Int{1})
                      : scalar_input("axis", roles::fourier_axis).optional(),
           keyword("inverse", roles::fourier_inverse, Form::flag_code, false),
           keyword("onesided", roles::onesided, Form::flag_code, false)},
          meanings::layer(layer_family("dft"), "dft", forward)};
}

Result short_time_spectra(const Arguments& given) {
  one_layer_dtype(given);
  one_scalar_dtype(given, {roles::frame_step, roles::fourier_length});
  const std::int64_t step = whole_scalar(given, roles::frame_step).value_or(0);
  return kernels::stft(given.tensor(), given.operand(1), step,
                       {whole_scalar(given, roles::fourier_length), given.flag(roles::onesided)});
}

Parameter output_datatype() {
  return keyword("output_datatype", Role::dtype, Form::dtype_code, DType::float32);
}

Operator taper(std::string_view name, int opset, kernels::CosineSum (*terms)(const Arguments&),
               Signature signature = {}) {
  signature.insert(signature.begin(),
                   {scalar_input("size", roles::taper_size), output_datatype(),
                    keyword("periodic", roles::periodic, Form::flag_code, true)});
  const auto forward = [terms](const Arguments& given) {
    return kernels::cosine_window(terms(given), whole_scalar(given, roles::taper_size).value_or(0),
                                  given.flag(roles::periodic), given.dtype_or(DType::float32));
  };
  return {name,
          {{opset, dtypes::numbers}},
          signature,
          meanings::layer(layer_family("taper"), "cosine_window", forward)};
}

kernels::CosineSum blackman_terms(const Arguments& /*given*/) { return {{42, -50, 8}, 100}; }
kernels::CosineSum hann_terms(const Arguments& /*given*/) { return {{1, -1}, 2}; }

/// Opset 17 has 25/46 and 21/46, which its function body gives to six decimals.
kernels::CosineSum hamming_terms(const Arguments& given) {
  if (!given.has(roles::taper_level)) return {{25, -21}, 46, 5e-7};
  return {{given.real(roles::taper_level), -given.real(roles::taper_cosine)}};
}

Result mel_matrix(const Arguments& given) {
  one_layer_dtype(given);
  one_scalar_dtype(given, {roles::mel_bands, roles::fourier_length, roles::sample_rate});
  require(operand_shape(given, 0).empty() && operand_shape(given, 1).empty(), rules::setting_form);
  return kernels::mel_weights({whole_scalar(given, roles::mel_bands).value_or(0),
                               whole_scalar(given, roles::fourier_length).value_or(0),
                               whole_scalar(given, roles::sample_rate).value_or(0)},
                              given.tensor(), given.operands[1].as<Tensor>(),
                              given.dtype_or(DType::float32));
}

}  // namespace

std::vector<Operator> spectral() {
  return {
      taper("BlackmanWindow", 17, blackman_terms),
      dft_at(17),
      dft_at(20),
      taper("HammingWindow", 17, hamming_terms),
      taper("HammingWindow", 29, hamming_terms,
            {keyword("alpha", roles::taper_level, Form::real, 0.54),
             keyword("beta", roles::taper_cosine, Form::real, 0.46)}),
      taper("HannWindow", 17, hann_terms),
      {"MelWeightMatrix",
       {{17, dtypes::numbers}},
       {scalar_input("num_mel_bins", roles::mel_bands),
        scalar_input("dft_length", roles::fourier_length),
        scalar_input("sample_rate", roles::sample_rate),
        operand("lower_edge_hertz").of(dtypes::floats),
        operand("upper_edge_hertz").of(dtypes::floats), output_datatype()},
       meanings::layer(layer_family("mel"), "mel_weights", mel_matrix)},
      {"STFT",
       {{17, dtypes::floats}},
       {operand("signal"), scalar_input("frame_step", roles::frame_step),
        operand("window").optional(),
        scalar_input("frame_length", roles::fourier_length).optional(),
        keyword("onesided", roles::onesided, Form::flag_code, true)},
       meanings::layer(layer_family("stft"), "stft", short_time_spectra)},
  };
}

}  // namespace tensorproof::onnx
