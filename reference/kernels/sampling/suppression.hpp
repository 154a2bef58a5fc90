#pragma once

#include <cstdint>

#include "reference/kernels/layer.hpp"

namespace tensorproof {

namespace rules {
inline const Rule boxes_proper{
    "nms.proper-boxes", Force::unspecified,
    "Boxes are finite and have no negative width or height, and no score is NaN."};
inline const Rule overlap_settled{
    "nms.overlap-settled", Force::unspecified,
    "Rounding cannot take an intersection over union across the threshold."};
inline const Rule score_at_threshold{
    "nms.score-at-threshold", Force::should_hold,
    "A box whose score equals the threshold stays, since the text removes only lesser ones."};
inline const Rule equal_scores_in_order{"nms.equal-scores-in-order", Force::should_hold,
                                        "Of boxes with equal scores, the first is taken first."};
}  // namespace rules

namespace kernels {

struct Suppression {
  bool centred;  ///< a box is x, y, width and height; else two opposite corners, each y and x
  std::int64_t most;
  double overlap;      ///< a box that overlaps a selected one by more than this is dropped
  double least_score;  ///< a box that scores less than this is dropped
};

/// `boxes` is (N, B, 4) and `scores` is (N, K, B). Each row of the result is an image, a class and
/// a box; they ascend by image and class, and then descend by score.
Result non_max_suppression(const Tensor& boxes, const Tensor& scores, const Suppression& how);

}  // namespace kernels
}  // namespace tensorproof
