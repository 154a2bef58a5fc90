#include "generator/recipes/sampling/growth.hpp"

#include <algorithm>

namespace tensorproof::recipes {
namespace {

enum class Change : std::uint8_t {
  either_way,
  doubled,
  halved,
  by_whole_numbers,
  floored,  ///< the product of the dim and the scale has a fraction
  to_one,
  from_one,
  last_alone,
  none,
  long_rows,
};

std::vector<Growth> growths_for(Change change, bool is_last) {
  std::vector<Growth> either_way{{4, 1.5},  {4, 0.75}, {4, 1.25},  {6, 0.5},  {2, 2.5},
                                 {4, 1.75}, {3, 2},    {8, 0.375}, {8, 0.625}};
  switch (change) {
    case Change::doubled:
      return {{2, 2}, {3, 2}};
    case Change::halved:
      return {{4, 0.5}, {6, 0.5}, {8, 0.5}};
    case Change::by_whole_numbers:
      return {{2, 3}, {2, 4}, {8, 0.25}, {3, 3}};
    case Change::floored:
      return {{3, 1.5}, {5, 0.5}, {4, 0.6}, {3, 1.7}, {7, 0.3}, {3, 2.3}, {4, 1.1}, {7, 0.8}};
    case Change::to_one:
      return is_last ? std::vector<Growth>{{4, 0.25}, {2, 0.5}, {3, 0.5}} : either_way;
    case Change::from_one:
      return is_last ? either_way : std::vector<Growth>{{1, 3}, {1, 1}, {1, 2}};
    case Change::last_alone:
      return is_last ? either_way : std::vector<Growth>{{3, 1}};
    case Change::none:
      return {{3, 1}, {4, 1}};
    case Change::long_rows:
      return is_last ? std::vector<Growth>{{17, 2}, {32, 17.0 / 32}, {8, 33.0 / 8}, {64, 7.0 / 64}}
                     : std::vector<Growth>{{2, 1.5}, {4, 0.5}};
    default:
      return either_way;
  }
}

}  // namespace

std::vector<Growth> draw_growths(Draw& draw, std::size_t count) {
  const auto change = static_cast<Change>(draw.level("change", 10));
  std::vector<Growth> growths;
  while (growths.size() < count) {
    const std::vector<Growth> pool = growths_for(change, growths.size() + 1 == count);
    growths.push_back(pool[draw.rng().below(pool.size())]);
  }
  return growths;
}

std::pair<std::int64_t, std::int64_t> draw_batch_and_channels(Draw& draw) {
  return draw.among<std::pair<std::int64_t, std::int64_t>>("planes",
                                                           {{1, 1}, {2, 2}, {1, 9}, {0, 2}});
}

bool is_small_resize(const std::vector<Growth>& growths, std::int64_t planes) {
  std::int64_t before = planes;
  std::int64_t after = planes;
  for (const Growth& growth : growths) {
    before *= growth.dim;
    after *= growth.length();
  }
  return std::max(before, after) <= 450;
}

std::int64_t size_near(Draw& draw, const Growth& growth) {
  const bool is_special =
      growth.length() <= 1 || growth.scale == 1 || growth.scale == 2 || growth.scale == 0.5;
  return growth.length() + (is_special ? 0 : draw.rng().between(0, 1));
}

}  // namespace tensorproof::recipes
