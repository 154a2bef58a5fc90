#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/dialects/signature.hpp"
#include "reference/kernels/result.hpp"

namespace tensorproof {

/// Operators of one family are tested by one recipe, which has the family's name.
struct Family {
  std::string_view name;
  bool broadcasts = false;   ///< its operands, together or to a target
  bool computes = false;     ///< its results, and does not only move elements
  bool has_options = false;  ///< many of them, so that a case is tagged with each

  bool operator==(const Family&) const = default;
};

namespace families {
inline constexpr Family binary{.name = "binary", .broadcasts = true, .computes = true};
inline constexpr Family broadcast_to{.name = "broadcast_to", .broadcasts = true};
inline constexpr Family broadcast_tensors{.name = "broadcast_tensors", .broadcasts = true};
inline constexpr Family broadcast_shapes{.name = "broadcast_shapes", .broadcasts = true};
inline constexpr Family unsqueeze{"unsqueeze"};
inline constexpr Family concat{"concat"};
inline constexpr Family rowwise{.name = "rowwise", .computes = true};
inline constexpr Family create{"create"};
inline constexpr Family create_like{"create_like"};
}  // namespace families

using Forward = std::function<Result(const Arguments&)>;

/// The gradient of each floating operand, given a cotangent (or null) for each output.
using Backward = std::function<Outputs(const Arguments&, const List& cotangents)>;

/// What an operator computes, from its arguments by role.
struct Meaning {
  Family family;
  std::string_view kernel;  ///< shared by its counterparts in other dialects
  Forward forward;
  Backward backward{};
  /// False if the outputs are not tensors, or their shapes hang on the operands' values.
  bool infers_shapes = true;
};

/// The dtypes that an operator takes, from an opset on. Without opsets there is one, since 0.
struct Version {
  int since;
  DTypes dtypes;
};

inline std::vector<Version> always(DTypes dtypes) { return {{0, dtypes}}; }

/// One entry of a dialect's table. An operator whose signature or meaning changed at some opset
/// has an entry for each, oldest first.
struct Operator {
  std::string_view name;
  std::vector<Version> versions;
  Signature signature;
  Meaning meaning;
  /// The rank to which the documentation promises that it works, if it names one.
  std::optional<std::int64_t> max_rank{};
};

/// Whether `version` takes the dtype of each operand, and of the dtype argument.
bool takes_dtypes(const Operator& op, const Version& version, const Arguments& arguments);

/// Joins the tables of a dialect, which has one for each subject.
class Tables {
 public:
  void add(const std::vector<Operator>& table);
  /// The entries of one operator keep their order.
  [[nodiscard]] std::vector<Operator> by_name() const;

 private:
  std::vector<Operator> entries_;
};

struct Dialect {
  std::string_view name;
  std::vector<Operator> operators;
  /// Every dtype that the dialect has, and the rule for giving an operator one it does not take.
  DTypes dtypes;
  const Rule* dtype_rule;
  bool has_gradients;
  /// Whether the specification gives the sign of a computed zero.
  bool specifies_zero_sign;
  /// Where the specification of an operator is.
  std::function<std::string(std::string_view op)> specification;
};

}  // namespace tensorproof
