#pragma once

#include "reference/dialects/meanings/layer.hpp"
#include "reference/kernels/windows/convolution.hpp"
#include "reference/kernels/windows/pooling.hpp"

/// Convolutions and pools. The meanings read ONNX's spelling, and `spelt_in_python` leads to it.
namespace tensorproof {

namespace roles {
inline constexpr Role window_size{"window_size"}, window_strides{"window_strides"},
    dilations{"dilations"}, auto_pad{"auto_pad"}, groups{"groups"}, ceil_mode{"ceil_mode"},
    counts_pads{"counts_pads"}, skips_pads{"skips_pads"}, divisor{"divisor"},
    output_padding{"output_padding"}, image_size{"image_size"}, cell_counts{"cell_counts"},
    with_indices{"with_indices"}, by_columns{"by_columns"}, norm_power{"norm_power"};

/// Pads before each axis and then after each; one for both sides of each axis; or that, or the
/// two sides of each axis in turn. The last two may also name a way to pad.
inline constexpr Role edge_pads{"edge_pads"}, even_pads{"even_pads"}, paired_pads{"paired_pads"};
}  // namespace roles

namespace families {
inline constexpr Family convolution = layer_family("convolution"),
                        transposed_convolution = layer_family("transposed_convolution"),
                        pool = layer_family("pool"), adaptive_pool = layer_family("adaptive_pool"),
                        unpool = layer_family("unpool"),
                        fold_columns = layer_family("fold_columns");
}

namespace rules {
inline const Rule pads_or_auto_pad{"window.pads-or-auto-pad", Force::should_reject,
                                   "Pads are not given together with auto_pad.",
                                   "pads beside auto_pad"};
inline const Rule kernel_as_weights{"conv.kernel-shape-of-weights", Force::should_reject,
                                    "A kernel_shape is that of the weights.",
                                    "a kernel_shape that the weights do not have"};
inline const Rule padding_past_stride{
    "conv.output-padding-past-stride", Force::may_refuse,
    "An output padding that is less than its dilation, but not than its stride, may be refused."};
inline const Rule same_spares_pixels{
    "window.same-needs-no-pad", Force::should_hold,
    "Where the formula for the pads is negative, a window starts at the image's first pixel."};
}  // namespace rules

/// The options of a call in ONNX's spelling, for a kernel of these dims.
WindowOptions window_options(const Arguments& given, const Shape& kernel,
                             LastWindow in_ceil_mode = LastWindow::kept);

/// The convolution that a call's settings describe, on these operands.
Convolution convolution_of(const Arguments& given, const Tensor& x, const Tensor& weights,
                           const std::optional<Tensor>& bias, bool transposed = false);

namespace meanings {

/// The operands are the input, the weights and the bias.
Meaning convolution();
Meaning transposed_convolution();

/// Without a window's size, a pool is adaptive; and without the counts of its cells, global.
Meaning average_pool(LastWindow in_ceil_mode);
Meaning max_pool(LastWindow in_ceil_mode, PoolIndex index);
Meaning norm_pool();

/// `meaning` for images of `dims` dims, where one integer stands for each axis, a pool's stride is
/// its size by default, and the padding may be "same" or "valid" in either case.
Meaning spelt_in_python(std::int64_t dims, const Meaning& meaning);

}  // namespace meanings
}  // namespace tensorproof
