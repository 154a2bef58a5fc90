#pragma once

#include <functional>

#include "reference/dialects/meanings/layer.hpp"
#include "reference/kernels/sampling/resize.hpp"

/// Resizing, sampling at given points, regions of interest, and spectra.
namespace tensorproof {

namespace roles {
inline constexpr Role align_corners{"align_corners"}, align_mode{"align_mode"},
    antialias{"antialias"}, aspect_policy{"aspect_policy"}, cubic_a{"cubic_a"},
    exclude_outside{"exclude_outside"}, extrapolation{"extrapolation"},
    image_format{"image_format"}, interpolation{"interpolation"}, pixel_mapping{"pixel_mapping"},
    pixel_rounding{"pixel_rounding"}, recompute_scales{"recompute_scales"},
    resize_crop{"resize_crop"}, resize_scales{"resize_scales"}, resize_sizes{"resize_sizes"};
inline constexpr Role centred_boxes{"centred_boxes"}, grid_padding{"grid_padding"},
    offset_groups{"offset_groups"}, roi_bins{"roi_bins"}, roi_columns{"roi_columns"},
    roi_pooling{"roi_pooling"}, roi_rows{"roi_rows"}, roi_samples{"roi_samples"},
    roi_scale{"roi_scale"};
inline constexpr Role fourier_axis{"fourier_axis"}, fourier_inverse{"fourier_inverse"},
    fourier_length{"fourier_length"}, frame_step{"frame_step"}, mel_bands{"mel_bands"},
    onesided{"onesided"}, periodic{"periodic"}, sample_rate{"sample_rate"},
    taper_cosine{"taper_cosine"}, taper_level{"taper_level"}, taper_size{"taper_size"};
}  // namespace roles

namespace rules {
inline const Rule idle_option{
    "sampling.idle-option", Force::may_refuse,
    "An option that is meant for another mode has no effect, if a backend takes it."};
inline const Rule setting_form{
    "sampling.setting-form", Force::should_reject,
    "A tensor of sizes, scales or thresholds has the rank and dtype that the operator gives it.",
    "a setting of the wrong rank or dtype"};
inline const Rule interpolation_options{
    "interpolate.options-fit-mode", Force::should_reject,
    "Antialiasing goes with the modes that list it, and Lanczos's filter needs it.",
    "options that the mode does not support"};
inline const Rule enlarged_as_in_pillow{
    "interpolate.enlarged-as-in-pillow", Force::should_hold,
    "Antialiased bicubic interpolation is promised to match Pillow's where it shrinks. It does so "
    "where it enlarges, too."};
}  // namespace rules

namespace meanings {

/// Reads the arguments of an `interpolate`, and adds the caveats that its dialect has.
using ResizingOf = std::function<kernels::Resizing(const Arguments&, std::vector<const Rule*>&)>;

Meaning resizing(Family family, const ResizingOf& read);

/// The stretches that `interpolate`'s size, or else its scale, gives the axes from `first_axis` on.
std::vector<kernels::Stretch> spatial_stretches(const Arguments& given, std::size_t first_axis);

/// `interpolate` in a mode that PyTorch and Paddle share, or in one of PyTorch's own, by its
/// `align_corners` and `antialias`.
kernels::Resizing interpolation(const Arguments& given, std::vector<kernels::Stretch> stretches,
                                std::vector<const Rule*>& caveats);

}  // namespace meanings
}  // namespace tensorproof
