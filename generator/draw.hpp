#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "generator/plan.hpp"

namespace tensorproof {

/// A level for each option, by its name.
using Levels = std::map<std::string, std::size_t, std::less<>>;

/// One call, as a builder draws it. The builder asks for each option by name, and so declares it:
/// the recipe learns the options from one plain draw, and then crosses their levels. So a builder
/// asks for the same options whatever the answers are, and level 0 of each is the plainest.
class Draw {
 public:
  /// An option that is not in `fixed` has level 0, or any level if `mixed`. Without a `dtype`, that
  /// is an option too.
  Draw(const Operator& op, Rng& rng, Levels fixed, bool mixed, std::optional<DType> dtype = {});

  [[nodiscard]] const Operator& op() const { return *op_; }
  [[nodiscard]] Rng& rng() { return *rng_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] bool takes(Role role) const;

  /// From 0 to `count` - 1. Asking again gives the same answer.
  std::size_t level(std::string_view option, std::size_t count);
  bool whether(std::string_view option) { return level(option, 2) == 1; }
  /// An option that leaves the others little to show, such as an empty batch. Few mixtures have it.
  bool rarely(std::string_view option);
  template <typename T>
  T among(std::string_view option, std::initializer_list<T> levels) {
    return levels.begin()[level(option, levels.size())];
  }

  /// Gives a setting, if the operator takes it and it is not null.
  void set(Role role, const Value& value);

  /// Makes an option of a setting, and sets it. Null if the operator does not take it.
  Value choose(Role role, const List& levels);

  /// Appends an operand; a null one is omitted.
  void add(const Value& operand) { arguments_.operands.push_back(operand); }

  /// Whether `data` and `weights` are small integers, whose sums are exact and show one wrong term.
  /// Otherwise they use every bit, which shows a detour through a narrower dtype.
  bool is_whole() { return !whether("dense values"); }
  Tensor data(const Shape& shape);

  /// Like `data`, but with enough zeros that a sum of `terms` products stays exact in the dtype.
  Tensor weights(const Shape& shape, std::int64_t terms);

  /// The call so far, which a builder returns.
  [[nodiscard]] Arguments done() const;

  /// The number of levels of each option that was asked for.
  [[nodiscard]] const Levels& options() const { return counts_; }

 private:
  const Operator* op_;
  Rng* rng_;
  Levels levels_;
  Levels counts_;
  bool mixed_;
  DType dtype_ = DType::float32;
  Arguments arguments_;
};

/// Gives a valid call, or nothing if the levels exclude each other.
using Builder = Draft (*)(Draw& draw);

}  // namespace tensorproof
