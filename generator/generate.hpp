#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "generator/selection.hpp"
#include "reference/dialects/operator.hpp"
#include "schemas/vectors.hpp"

namespace tensorproof {

/// Hands `sink` the cases of one operator in the selection's tier and modes, but for some that
/// the selection is sure to leave out.
/// The curated cases come first, then the smoke tier's picks, and then one from each class of
/// input in turn, so that any prefix is varied and the smoke tier is the shortest one.
void generate(const Dialect& dialect, const std::string& op, const Selection& selection,
              const CaseSink& sink);

/// Names a draft in a way that outlives changes to the other classes of input.
struct DraftId {
  std::string group;
  std::size_t index;
};

/// Hands `take` each generated case of the operator's standard tier, whatever has been picked.
void survey(const Dialect& dialect, const std::string& op,
            const std::function<void(const DraftId&, const Case&)>& take);

}  // namespace tensorproof
