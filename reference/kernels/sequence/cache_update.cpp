#include "reference/kernels/sequence/cache_update.hpp"

#include "reference/kernels/axis.hpp"
#include "reference/kernels/layer_checks.hpp"

namespace tensorproof::kernels {

Tensor update_cache(const Tensor& cache, const Tensor& update, const std::optional<Tensor>& starts,
                    std::int64_t axis, bool circular) {
  const Shape& shape = cache.shape();
  const std::size_t along = resolve_axis(axis, rank(shape));
  require(along != 0, rules::cache_axis);
  require(rank(update.shape()) == rank(shape), rules::layer_ranks);
  const std::int64_t room = shape[along];
  const std::int64_t length = update.shape()[along];
  Shape written = shape;
  written[along] = length;
  checks::shaped(update, written);
  checks::shaped(starts, {shape[0]});
  require(length <= room, rules::cache_fits);
  if (!checks::have_data({cache, update, starts})) return {cache.dtype(), shape};
  for (const Int start : starts ? starts->integers() : std::span<const Int>()) {
    require(start >= 0, rules::cache_start);
    require(circular || start + length <= room, rules::cache_fits);
  }
  return {cache.dtype(), shape, [&](std::size_t i) {
            Shape position = unravel(i, shape);
            const Int start = starts ? starts->integers()[position[0]] % room : 0;
            position[along] = static_cast<std::int64_t>((position[along] - start + room) % room);
            return position[along] < length ? update[ravel(position, written)] : cache[i];
          }};
}

}  // namespace tensorproof::kernels
