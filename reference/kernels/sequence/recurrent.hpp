#pragma once

#include <cstdint>
#include <optional>

#include "reference/kernels/result.hpp"
#include "reference/kernels/sequence/gate_functions.hpp"

namespace tensorproof {

namespace rules {
inline const Rule recurrent_lengths{"recurrent.lengths-in-range", Force::should_reject,
                                    "Each sequence has from 0 to as many steps as the input.",
                                    "a length out of range"};
inline const Rule recurrent_coupling{
    "lstm.coupled-gates", Force::should_hold,
    "Coupled gates forget what they do not take in: f = 1 - i. The text does not say how."};
inline const Rule recurrent_clips_cell{
    "lstm.clips-cell", Force::should_hold,
    "The cell is clipped on its way into the last activation, like the input of any other, and "
    "is kept unclipped."};
}  // namespace rules

namespace kernels {

enum class RecurrentCell : std::uint8_t { simple, gru, lstm };

/// The blocks of rows in each weight matrix.
constexpr std::int64_t gate_count(RecurrentCell cell) {
  if (cell == RecurrentCell::simple) return 1;
  return cell == RecurrentCell::gru ? 3 : 4;
}

/// The activations of one direction, where none are named.
std::vector<std::string> usual_gate_functions(RecurrentCell cell);

/// One layer, whose weights have their gates in the order z r h, or i o f c.
struct Recurrence {
  RecurrentCell cell;
  Tensor x;
  Tensor input_weights;
  Tensor state_weights;
  std::optional<Tensor> bias{};
  std::optional<Tensor> lengths{};
  std::optional<Tensor> initial_hidden{};
  std::optional<Tensor> initial_cell{};
  std::optional<Tensor> peepholes{};
  std::vector<bool> backwards{};  ///< for each direction
  GateFunctions activations{};    ///< of each direction in turn
  std::optional<std::int64_t> hidden_size{};
  std::optional<double> clip{};
  bool batch_first = false;
  bool linear_before_reset = false;
  bool couples_gates = false;
};

/// The hidden state after every step, the last one, and for an LSTM the last cell. A step past a
/// sequence's length is not judged. A sequence of no steps ends in its initial state, or in zeros.
Result recur(const Recurrence& layer);

}  // namespace kernels
}  // namespace tensorproof
