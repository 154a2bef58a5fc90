// libFuzzer's entry points. scripts/fuzz.py makes the seeds, and names the target in FUZZ_TARGET.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "reference/core/text.hpp"
#include "runners/harness/adapter.hpp"
#include "tests/fuzz/mutate.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned seed) {
  tensorproof::Rng rng(seed);
  const auto changed = rng.one_in(8) ? std::nullopt : tensorproof::fuzz::mutated({data, size}, rng);
  if (!changed || changed->size() > room) return LLVMFuzzerMutate(data, size, room);
  std::ranges::copy(*changed, data);
  return changed->size();
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const auto target = tensorproof::fuzz::find_target(name != nullptr ? name : "");
  try {
    target({data, size});
  } catch (const tensorproof::Refusal&) {
    return 0;
  } catch (const tensorproof::Untestable&) {
    return 0;
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
