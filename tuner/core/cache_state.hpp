#pragma once

#include <array>
#include <string_view>

namespace vectune {

enum class Cache { cold, warm };

/// What the stopwatch queues ahead of the timed span.
enum class Prelude { overwrite_l2, same_call };

struct CacheFacts {
  std::string_view name;  ///< It is stored.
  Prelude prelude;
  bool repeats;       ///< A sample is a graph of many calls, and its time is per call.
  bool keeps_arrays;  ///< A call may find its arrays in L2.
};

/// In the order of the enum.
inline constexpr auto cache_table = std::to_array<CacheFacts>({
    {"cold", Prelude::overwrite_l2, false, false},
    {"warm", Prelude::same_call, true, true},
});

constexpr const CacheFacts& facts_of(Cache cache) {
  return cache_table.at(static_cast<int>(cache));
}

}  // namespace vectune
