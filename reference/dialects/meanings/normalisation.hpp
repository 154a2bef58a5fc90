#pragma once

#include <functional>

#include "reference/dialects/meanings/layer.hpp"
#include "reference/kernels/layers/standardise.hpp"

namespace tensorproof {

namespace roles {
inline constexpr Role epsilon{"epsilon"}, stash_dtype{"stash_dtype"}, momentum{"momentum"},
    training{"training"}, channel_groups{"channel_groups"}, normalised_dims{"normalised_dims"},
    channels_summed{"channels_summed"}, response_factor{"response_factor"},
    response_power{"response_power"}, response_bias{"response_bias"}, drop_seed{"drop_seed"},
    drop_ratio{"drop_ratio"};
}

namespace families {
inline constexpr Family layer_norm = layer_family("layer_norm"),
                        flat_layer_norm = layer_family("flat_layer_norm"),
                        group_norm = layer_family("group_norm"),
                        batch_norm = layer_family("batch_norm"),
                        norm_over_axes = layer_family("norm_over_axes"),
                        local_response = layer_family("local_response"),
                        dropout = layer_family("dropout");
}

namespace rules {
inline const Rule channel_groups_divide{"norm.groups-divide", Force::must_reject,
                                        "The number of groups divides the number of channels.",
                                        "groups that do not divide the channels"};
inline const Rule statistics_stay{
    "norm.running-statistics-stay", Force::unspecified,
    "In Python, training writes to the running statistics on purpose, unless the momentum keeps "
    "them. It also wants more than one value in each channel."};
}  // namespace rules

/// Over the dims from `first` on. The second and third operands broadcast to the first.
Standardisation over_last_dims(const Arguments& given, std::size_t first);

/// Over all but the channels. `scale` and `mean` are the places among the operands of the scale,
/// which the bias follows, and of the mean, which the variance follows.
Standardisation over_batch(const Arguments& given, std::size_t scale, std::size_t mean);

/// Whether a weight and a bias have the normalised dims, or are vectors of as many elements.
enum class Factors : std::uint8_t { shaped, flat };

namespace meanings {

/// Over `roles::normalised_dims`.
Meaning layer_norm(Factors factors);

/// Without a number of groups, each channel is one.
Meaning group_norm();

/// Python's: the running statistics come before the weight and the bias, and have no gradient.
/// With this momentum, training leaves them as they are.
Meaning batch_norm(double keeping_momentum);

}  // namespace meanings
}  // namespace tensorproof
