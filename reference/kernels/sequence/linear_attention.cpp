#include "reference/kernels/sequence/linear_attention.hpp"

#include <algorithm>
#include <cmath>

#include "reference/kernels/error_growth.hpp"
#include "reference/kernels/layer_checks.hpp"
#include "reference/kernels/rows.hpp"

namespace tensorproof::kernels {
namespace {

/// A sum of products of the operands. Chunked algorithms group the same products otherwise, so its
/// error is not that of one order: each product is charged every rounding that it can meet.
/// No operand is wider than float32, so a double holds the value to far less than that error.
struct Expansion {
  double value = 0;
  double size = 0;   ///< with no product cancelling another
  double reach = 0;  ///< the same, with every rounding upwards

  static Expansion of(double x) { return {x, std::abs(x), std::abs(x)}; }
  Expansion operator+(const Expansion& b) const {
    return {value + b.value, size + b.size, reach + b.reach};
  }
  Expansion operator*(const Expansion& b) const {
    return {value * b.value, size * b.size, reach * b.reach};
  }
  Expansion operator-() const { return {-value, size, reach}; }
};

/// The worst of the formats that a backend may compute in.
struct Working {
  DType coarsest = DType::float32;
  double normal = format(DType::float32).smallest_normal();
  double largest = format(DType::float32).largest();

  void allow(DType dtype) {
    if (format(dtype).precision < format(coarsest).precision) coarsest = dtype;
    normal = std::max(normal, format(dtype).smallest_normal());
    largest = std::min(largest, format(dtype).largest());
  }
  [[nodiscard]] double growth(std::int64_t roundings) const {
    return error_growth(roundings, coarsest).ceiling();
  }
  /// `x` after a relative error, or a flush to zero.
  [[nodiscard]] Expansion charged(Expansion x, double relative) const {
    if (x.reach != 0) x.reach += (x.reach * relative) + normal;
    if (x.reach > largest) x.reach = HUGE_VAL;
    return x;
  }
};

Bounded stored(const Expansion& x, DType dtype) {
  // Beside an infinity, one grouping gives NaN where another does not.
  const bool judged = std::isfinite(x.reach) || std::isnan(x.size);
  if (!judged) return {dtype, 0, HUGE_VAL};
  return rounded({DType::float64, x.value, std::isnan(x.size) ? 0 : x.reach - x.size}, dtype);
}

struct HeadSizes {
  std::int64_t batch;
  std::int64_t tokens;
  std::int64_t states;
  std::int64_t outputs;
  std::int64_t key_width;
  std::int64_t value_width;

  [[nodiscard]] Shape output() const { return {batch, tokens, outputs * value_width}; }
  [[nodiscard]] Shape state() const { return {batch, states, key_width, value_width}; }
  [[nodiscard]] Shape trajectory() const { return {batch, tokens, states, key_width, value_width}; }
};

std::int64_t head_width(const Tensor& packed, std::int64_t heads) {
  require(rank(packed.shape()) == 3, rules::layer_ranks);
  const std::int64_t width = packed.shape()[2] / heads;
  require(width > 0 && width * heads == packed.shape()[2], rules::linear_attention_heads);
  return width;
}

/// An operand whose last dim is `one` or `other`.
void either_width(const std::optional<Tensor>& gate, const HeadSizes& n, std::int64_t one,
                  std::int64_t other) {
  const bool is_one = gate && rank(gate->shape()) == 3 && gate->shape()[2] == one;
  checks::shaped(gate, {n.batch, n.tokens, is_one ? one : other});
}

HeadSizes checked_heads(const LinearAttention& call) {
  require(call.query_heads > 0 && call.key_heads > 0 && call.value_heads >= 0,
          rules::linear_attention_heads);
  require(call.value_heads == 0
              ? call.query_heads % call.key_heads == 0
              : call.query_heads == call.key_heads && call.value_heads % call.key_heads == 0,
          rules::linear_attention_heads);
  const std::int64_t states = std::max(call.value_heads, call.key_heads);
  const std::int64_t key_width = head_width(call.query, call.query_heads);
  const HeadSizes n{call.query.shape()[0],
                    call.query.shape()[1],
                    states,
                    std::max(states, call.query_heads),
                    key_width,
                    head_width(call.value, states)};
  checks::shaped(call.key, {n.batch, n.tokens, call.key_heads * key_width});
  checks::shaped(call.value, {n.batch, n.tokens, states * n.value_width});
  element_count({1, n.outputs, key_width, n.value_width});  // so that no width overflows
  checks::shaped(call.past, n.state());
  either_width(call.decay, n, states, states * key_width);
  either_width(call.rate, n, 1, states);
  return n;
}

/// One head's state matrix, as the tokens of one sequence go by.
class StateHead {
 public:
  StateHead(const LinearAttention& call, const HeadSizes& n, const Working& working,
            std::int64_t sequence, std::int64_t head)
      : call_(&call),
        n_(n),
        working_(working),
        sequence_(sequence),
        head_(head),
        state_(n.key_width * n.value_width),
        read_(working.growth(n.key_width + 4)),
        write_(working.growth((2 * n.tokens) + 4)) {
    if (call.decay) charge_decays(*call.decay);
    for (std::size_t i = 0; call.past && i < state_.size(); ++i) {
      state_[i] =
          Expansion::of(call.past->reals()[(((sequence * n.states) + head) * state_.size()) + i]);
      if (n.tokens > 0) state_[i] = working.charged(state_[i], write_);
    }
  }

  void take(std::int64_t t) {
    if (call_->decay) fade(*call_->decay, t);
    const std::int64_t key_head = head_ / (n_.states / call_->key_heads);
    for (std::int64_t j = 0; j < n_.value_width; ++j) {
      Expansion update = at(call_->value, t, (head_ * n_.value_width) + j);
      if (call_->rate) {
        const Expansion rate = at(*call_->rate, t, call_->rate->shape()[2] == 1 ? 0 : head_);
        update = working_.charged(rate * (update + -read(call_->key, key_head, t, j)), 0);
      }
      for (std::int64_t i = 0; i < n_.key_width; ++i) {
        const Expansion key = at(call_->key, t, (key_head * n_.key_width) + i);
        Expansion& element = state_[(i * n_.value_width) + j];
        element = element + working_.charged(key * update, write_);
      }
    }
  }

  /// Element `j` of a head of `packed`, at token `t`, times the state.
  [[nodiscard]] Expansion read(const Tensor& packed, std::int64_t head, std::int64_t t,
                               std::int64_t j) const {
    Expansion total;
    for (std::int64_t i = 0; i < n_.key_width; ++i) {
      // The factor may first be scaled, or meet a key, and overflow there.
      Expansion factor = working_.charged(at(packed, t, (head * n_.key_width) + i), read_);
      if (factor.size * factor.size > working_.largest) factor.reach = HUGE_VAL;
      total = total + working_.charged(factor * state_[(i * n_.value_width) + j], 0);
    }
    return working_.charged(total, 0);
  }

  [[nodiscard]] const std::vector<Expansion>& state() const { return state_; }

 private:
  [[nodiscard]] Expansion at(const Tensor& packed, std::int64_t t, std::int64_t i) const {
    return Expansion::of(packed.reals()[(((sequence_ * n_.tokens) + t) * packed.shape()[2]) + i]);
  }
  [[nodiscard]] double log_decay(const Tensor& decay, std::int64_t t, std::int64_t i) const {
    return at(decay, t, decay.shape()[2] == n_.states ? head_ : (head_ * n_.key_width) + i).value;
  }

  /// A chunk takes the decay between two tokens from the difference of two running sums, each of
  /// which rounds at its own size, however near the tokens are.
  void charge_decays(const Tensor& decay) {
    double total = 0;
    for (std::int64_t i = 0; i < n_.key_width; ++i) {
      double own = 0;
      for (std::int64_t t = 0; t < n_.tokens; ++t) own += std::abs(log_decay(decay, t, i));
      if (std::isfinite(own)) total = std::max(total, own);
    }
    const double function = 1 + relative_budget(Elementary::exp, working_.coarsest);
    const auto drifted = [&](std::int64_t sums) {
      return exp(Real(2 * working_.growth(sums) * total)).ceiling() * function;
    };
    fade_ = (drifted(1) * (1 + working_.growth(1))) - 1;
    write_ = (drifted(n_.tokens) * (1 + write_)) - 1;
  }

  void fade(const Tensor& decay, std::int64_t t) {
    for (std::int64_t i = 0; i < n_.key_width; ++i) {
      const double kept = exp(Real(log_decay(decay, t, i))).to(DType::float64);
      const Expansion factor = working_.charged(Expansion::of(kept), fade_);
      for (std::int64_t j = 0; j < n_.value_width; ++j) {
        Expansion& element = state_[(i * n_.value_width) + j];
        element = working_.charged(factor * element, 0);
      }
    }
  }

  const LinearAttention* call_;
  HeadSizes n_;
  Working working_;
  std::int64_t sequence_;
  std::int64_t head_;
  std::vector<Expansion> state_;
  // The relative errors that a product gains as it leaves the state, enters it, and stays a step.
  double read_;
  double write_;
  double fade_ = 0;
};

void store_state(const StateHead& head, DType dtype, std::size_t place, Row& all) {
  const std::size_t first = place * head.state().size();
  for (std::size_t i = 0; i < head.state().size(); ++i) {
    all[first + i] = stored(head.state()[i], dtype);
  }
}

Outputs attended(const LinearAttention& call, const HeadSizes& n, DType state_dtype) {
  checks::few_terms({n.batch, n.tokens, n.outputs, n.key_width, n.value_width});
  const DType dtype = call.query.dtype();
  Working working;
  for (const DType own : {dtype, state_dtype})
    working.allow(call.in_float32 ? DType::float32 : own);
  const double factor =
      call.scale != 0 ? call.scale : 1 / std::sqrt(static_cast<double>(n.key_width));
  const Expansion scale = working.charged(Expansion::of(factor), working.growth(4));
  Row output(element_count(n.output()), {dtype, 0});
  Row last(element_count(n.state()), {state_dtype, 0});
  Row states(call.keeps_states ? element_count(n.trajectory()) : 0, {state_dtype, 0});
  const std::int64_t readers = n.outputs / n.states;
  for (std::int64_t run = 0; run < n.batch * n.states; ++run) {
    const std::int64_t h = run % n.states;
    StateHead head(call, n, working, run / n.states, h);
    for (std::int64_t t = 0; t < n.tokens; ++t) {
      head.take(t);
      const std::int64_t place = (((run / n.states * n.tokens) + t) * n.states) + h;
      if (call.keeps_states) store_state(head, state_dtype, place, states);
      for (std::int64_t i = 0; i < readers * n.value_width; ++i) {
        const std::int64_t reader = (h * readers) + (i / n.value_width);
        const Expansion read =
            head.read(call.query, reader / (n.outputs / call.query_heads), t, i % n.value_width);
        output[(place * readers * n.value_width) + i] =
            stored(working.charged(scale * read, 0), dtype);
      }
    }
    store_state(head, state_dtype, run, last);
  }
  Outputs outputs{settle(dtype, n.output(), output), settle(state_dtype, n.state(), last)};
  if (call.keeps_states) outputs.push_back(settle(state_dtype, n.trajectory(), states));
  return outputs;
}

}  // namespace

Result attend_linearly(const LinearAttention& call) {
  const HeadSizes n = checked_heads(call);
  const DType state_dtype = call.past.value_or(call.query).dtype();
  if (checks::have_data({call.query, call.key, call.value, call.past, call.decay, call.rate})) {
    return {attended(call, n, state_dtype),
            checks::finite({call.key, call.value, call.past, call.decay, call.rate})};
  }
  Result result{{{Tensor(call.query.dtype(), n.output())}, {Tensor(state_dtype, n.state())}}};
  if (call.keeps_states) result.outputs.push_back({Tensor(state_dtype, n.trajectory())});
  return result;
}

}  // namespace tensorproof::kernels
