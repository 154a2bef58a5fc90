#include "reference/kernels/sequence/recurrent.hpp"

#include <algorithm>

#include "reference/kernels/gradient.hpp"
#include "reference/kernels/layer_checks.hpp"
#include "reference/kernels/rows.hpp"

namespace tensorproof::kernels {
namespace {

struct RecurrentSizes {
  std::int64_t steps;
  std::int64_t batch;
  std::int64_t input;
  std::int64_t hidden;
  std::int64_t directions;
  bool batch_first;

  /// Each of these orders a position, or the sizes themselves.
  [[nodiscard]] Shape in_input(std::int64_t t, std::int64_t b, std::int64_t i) const {
    return batch_first ? Shape{b, t, i} : Shape{t, b, i};
  }
  [[nodiscard]] Shape in_state(std::int64_t d, std::int64_t b, std::int64_t j) const {
    return in_input(d, b, j);
  }
  [[nodiscard]] Shape in_output(std::int64_t t, std::int64_t d, std::int64_t b,
                                std::int64_t j) const {
    return batch_first ? Shape{b, t, d, j} : Shape{t, d, b, j};
  }
  [[nodiscard]] Shape state() const { return in_state(directions, batch, hidden); }
  [[nodiscard]] Shape output() const { return in_output(steps, directions, batch, hidden); }
};

RecurrentSizes checked_sizes(const Recurrence& layer) {
  const Shape& x = layer.x.shape();
  const Shape& r = layer.state_weights.shape();
  require(rank(x) == 3 && rank(r) == 3, rules::layer_ranks);
  require(layer.hidden_size.value_or(1) > 0, rules::option_in_range);
  require(layer.hidden_size.value_or(r[2]) == r[2], rules::layer_shapes);
  const RecurrentSizes n{x[layer.batch_first ? 1 : 0],
                         x[layer.batch_first ? 0 : 1],
                         x[2],
                         r[2],
                         std::ssize(layer.backwards),
                         layer.batch_first};
  const std::int64_t rows = gate_count(layer.cell) * n.hidden;
  checks::shaped(layer.input_weights, {n.directions, rows, n.input});
  checks::shaped(layer.state_weights, {n.directions, rows, n.hidden});
  checks::shaped(layer.bias, {n.directions, 2 * rows});
  checks::shaped(layer.lengths, {n.batch});
  checks::shaped(layer.initial_hidden, n.state());
  checks::shaped(layer.initial_cell, n.state());
  checks::shaped(layer.peepholes, {n.directions, 3 * n.hidden});
  require(n.steps > 0 && n.input > 0 && n.hidden > 0, rules::layer_not_empty);
  return n;
}

Shape checked_lengths(const Recurrence& layer, const RecurrentSizes& n) {
  if (!layer.lengths) return Shape(n.batch, n.steps);
  Shape lengths(layer.lengths->integers().begin(), layer.lengths->integers().end());
  for (const std::int64_t length : lengths) {
    require(length >= 0 && length <= n.steps, rules::recurrent_lengths);
  }
  require(lengths.empty() || std::ranges::max(lengths) > 0, rules::layer_not_empty);
  return lengths;
}

/// `count` elements from `position` on. An omitted operand is all zeros.
Row run_from(const std::optional<Tensor>& operand, DType dtype, const Shape& position,
             std::int64_t count) {
  Row row(count, {dtype, 0});
  if (!operand) return row;
  const std::size_t first = ravel(position, operand->shape());
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = bounded_at(*operand, first + i);
  return row;
}

Row joined_terms(Row a, const Row& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// One sequence, as it goes through the cell of one direction.
class Unrolling {
 public:
  Unrolling(const Recurrence& layer, const RecurrentSizes& n, std::int64_t direction,
            std::int64_t sequence)
      : layer_(&layer),
        dtype_(layer.x.dtype()),
        size_(n.hidden),
        direction_(direction),
        first_function_(direction * usual_gate_functions(layer.cell).size()),
        clip_(layer.clip ? gate_clip(*layer.clip) : GateFunction()),
        hidden_(run_from(layer.initial_hidden, dtype_, n.in_state(direction, sequence, 0), size_)),
        cell_(run_from(layer.initial_cell, dtype_, n.in_state(direction, sequence, 0), size_)) {}

  void step(const Row& x) {
    if (layer_->cell == RecurrentCell::simple) hidden_ = gates(x, 0);
    if (layer_->cell == RecurrentCell::gru) gru_step(x);
    if (layer_->cell == RecurrentCell::lstm) lstm_step(x);
  }

  [[nodiscard]] const Row& hidden() const { return hidden_; }
  [[nodiscard]] const Row& cell() const { return cell_; }
  [[nodiscard]] bool clipped_cell() const { return clipped_cell_; }

 private:
  /// The terms of one row of a weight matrix times `v`, and of its bias in half `half` of those.
  [[nodiscard]] Row terms(const Tensor& weights, std::int64_t half, std::int64_t row,
                          const Row& v) const {
    const std::int64_t rows = weights.shape()[1];
    const std::size_t first = ((direction_ * rows) + row) * v.size();
    Row all;
    all.reserve(v.size() + 1);
    for (std::size_t i = 0; i < v.size(); ++i) all.push_back(bounded_at(weights, first + i) * v[i]);
    if (layer_->bias) {
      all.push_back(bounded_at(*layer_->bias, (((2 * direction_) + half) * rows) + row));
    }
    return all;
  }
  [[nodiscard]] Row input_terms(std::int64_t gate, std::int64_t j, const Row& x) const {
    return terms(layer_->input_weights, 0, (gate * size_) + j, x);
  }
  [[nodiscard]] Row state_terms(std::int64_t gate, std::int64_t j, const Row& h) const {
    return terms(layer_->state_weights, 1, (gate * size_) + j, h);
  }

  /// Activation f, g or h, which `which` counts from 0.
  [[nodiscard]] Bounded activated(std::size_t which, const Bounded& x) const {
    return layer_->activations.each[first_function_ + which](clip_ ? clip_(x) : x);
  }

  [[nodiscard]] Row gates(const Row& x, std::int64_t gate, std::size_t function = 0) const {
    Row all;
    for (std::int64_t j = 0; j < size_; ++j) {
      Row addends = joined_terms(input_terms(gate, j, x), state_terms(gate, j, hidden_));
      if (layer_->peepholes && gate < 3) {
        const std::size_t at = (((3 * direction_) + gate) * size_) + j;
        addends.push_back(bounded_at(*layer_->peepholes, at) * cell_[j]);
      }
      all.push_back(activated(function, sum(addends, dtype_)));
    }
    return all;
  }

  void gru_step(const Row& x) {
    const Row update = gates(x, 0);
    const Row reset = gates(x, 1);
    const bool late = layer_->linear_before_reset;
    Row seen = hidden_;
    for (std::int64_t j = 0; j < size_ && !late; ++j) seen[j] = reset[j] * seen[j];
    for (std::int64_t j = 0; j < size_; ++j) {
      Row recurring = state_terms(2, j, seen);
      if (late) recurring = {reset[j] * sum(recurring, dtype_)};
      const Bounded fresh =
          activated(1, sum(joined_terms(input_terms(2, j, x), recurring), dtype_));
      const Bounded& z = update[j];
      const Bounded rearranged = fresh + (z * (hidden_[j] - fresh));
      hidden_[j] = ((Bounded{dtype_, 1} - z) * fresh) + (z * hidden_[j]);
      hidden_[j].error = max(hidden_[j].error, rearranged.error);
    }
  }

  void lstm_step(const Row& x) {
    const Row input = gates(x, 0);
    const Row forget = layer_->couples_gates ? Row() : gates(x, 2);
    const Row fresh = gates(x, 3, 1);
    for (std::int64_t j = 0; j < size_; ++j) {
      const Bounded kept = layer_->couples_gates ? Bounded{dtype_, 1} - input[j] : forget[j];
      cell_[j] = (kept * cell_[j]) + (input[j] * fresh[j]);
      clipped_cell_ =
          clipped_cell_ || abs(cell_[j].value) + cell_[j].error > layer_->clip.value_or(HUGE_VAL);
    }
    const Row output = gates(x, 1);  // its peephole sees the new cell
    for (std::int64_t j = 0; j < size_; ++j) hidden_[j] = output[j] * activated(2, cell_[j]);
  }

  const Recurrence* layer_;
  DType dtype_;
  std::int64_t size_;
  std::int64_t direction_;
  std::size_t first_function_;
  GateFunction clip_;
  Row hidden_;
  Row cell_;
  bool clipped_cell_ = false;
};

Expected last_states(DType dtype, const RecurrentSizes& n, const Row& states,
                     const Shape& lengths) {
  Expected last = checks::with_fast_activations(settle(dtype, n.state(), states));
  for (std::size_t i = 0; i < states.size(); ++i) {
    const std::int64_t sequence = unravel(i, n.state())[n.batch_first ? 0 : 1];
    if (lengths[sequence] == 0 && states[i].value != 0) {
      last.choices[i] = {states[i].value.to(dtype), 0.0, -0.0};
    }
  }
  return last;
}

Result unrolled(const Recurrence& layer, const RecurrentSizes& n) {
  const DType dtype = layer.x.dtype();
  const Shape lengths = checked_lengths(layer, n);
  checks::few_terms(
      {n.steps, n.batch, n.directions, gate_count(layer.cell), n.hidden, n.input + n.hidden});
  Row every(element_count(n.output()), {dtype, 0, HUGE_VAL});
  Row hidden(element_count(n.state()), {dtype, 0});
  Row cell = hidden;
  Result result{.caveats =
                    checks::finite({layer.input_weights, layer.state_weights, layer.bias,
                                    layer.initial_hidden, layer.initial_cell, layer.peepholes})};
  for (std::int64_t run = 0; run < n.directions * n.batch; ++run) {
    const std::int64_t d = run / n.batch;
    const std::int64_t b = run % n.batch;
    Unrolling sequence(layer, n, d, b);
    for (std::int64_t step = 0; step < lengths[b]; ++step) {
      const std::int64_t t = layer.backwards[d] ? lengths[b] - 1 - step : step;
      sequence.step(run_from(layer.x, dtype, n.in_input(t, b, 0), n.input));
      std::ranges::copy(sequence.hidden(), &every[ravel(n.in_output(t, d, b, 0), n.output())]);
    }
    const std::size_t first = ravel(n.in_state(d, b, 0), n.state());
    std::ranges::copy(sequence.hidden(), &hidden[first]);
    std::ranges::copy(sequence.cell(), &cell[first]);
    if (sequence.clipped_cell()) result.caveats.push_back(&rules::recurrent_clips_cell);
  }
  result.outputs = {checks::with_fast_activations(settle(dtype, n.output(), every)),
                    last_states(dtype, n, hidden, lengths), last_states(dtype, n, cell, lengths)};
  if (layer.couples_gates) result.caveats.push_back(&rules::recurrent_coupling);
  if (layer.activations.optional) result.caveats.push_back(&rules::gate_function_optional);
  return result;
}

}  // namespace

std::vector<std::string> usual_gate_functions(RecurrentCell cell) {
  if (cell == RecurrentCell::simple) return {"Tanh"};
  if (cell == RecurrentCell::gru) return {"Sigmoid", "Tanh"};
  return {"Sigmoid", "Tanh", "Tanh"};
}

Result recur(const Recurrence& layer) {
  const RecurrentSizes n = checked_sizes(layer);
  require(layer.activations.each.size() == n.directions * usual_gate_functions(layer.cell).size(),
          rules::option_for_each_axis);
  const DType dtype = layer.x.dtype();
  const bool has_data =
      checks::have_data({layer.x, layer.input_weights, layer.state_weights, layer.bias,
                         layer.lengths, layer.initial_hidden, layer.initial_cell, layer.peepholes});
  Result result = has_data ? unrolled(layer, n)
                           : Result{{{Tensor(dtype, n.output())},
                                     {Tensor(dtype, n.state())},
                                     {Tensor(dtype, n.state())}}};
  if (layer.cell != RecurrentCell::lstm) result.outputs.pop_back();
  return result;
}

}  // namespace tensorproof::kernels
