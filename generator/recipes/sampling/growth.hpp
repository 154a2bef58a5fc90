#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "generator/draw.hpp"

/// The sizes that the builders of Resize and interpolate draw.
namespace tensorproof::recipes {

/// What becomes of one axis.
struct Growth {
  std::int64_t dim;
  double scale;

  [[nodiscard]] std::int64_t length() const {
    return static_cast<std::int64_t>(static_cast<double>(dim) * scale);
  }
};

/// One for each of `count` axes. The kind of change is an option.
std::vector<Growth> draw_growths(Draw& draw, std::size_t count);

/// The batch and the channels. A backend's vectors run along the channels where those come last.
std::pair<std::int64_t, std::int64_t> draw_batch_and_channels(Draw& draw);

bool is_small_resize(const std::vector<Growth>& growths, std::int64_t planes);

/// A length near the growth's, so that a scale need not be a binary fraction.
std::int64_t size_near(Draw& draw, const Growth& growth);

}  // namespace tensorproof::recipes
