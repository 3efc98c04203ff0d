#pragma once

#include <array>
#include <string_view>

namespace vectune {

enum class Cache { cold, warm, clean, stream, fed };

/// What the stopwatch does to L2 ahead of the timed span.
enum class Prelude { overwrite_l2, read_l2, none };

struct CacheFacts {
  std::string_view name;    ///< It is stored.
  std::string_view phrase;  ///< Follows "Tuned".
  Prelude prelude;
  bool repeats =
      false;  ///< A sample is a graph of calls behind an untimed one. Its time is per call.
  bool rotates = false;  ///< Each call has arrays that have left L2.
  bool is_fed = false;   ///< A producer and a consumer are timed with each call.

  /// Whether a call may find what the last one left in L2.
  constexpr bool keeps_arrays() const { return repeats && !rotates; }
};

/// In the order of the enum.
inline constexpr auto cache_table = std::to_array<CacheFacts>({
    {"cold", "with a cold cache", Prelude::overwrite_l2},
    {"warm", "with a warm cache", Prelude::none, true},
    {"clean", "with a clean cache", Prelude::read_l2},
    {"stream", "back to back on fresh arrays", Prelude::read_l2, true, true},
    {"fed", "and timed with a producer and a consumer", Prelude::read_l2, true, true, true},
});

/// Those that an all-rounder is chosen over. Its stored time is the first's.
inline constexpr std::array all_round_states = {Cache::cold, Cache::clean, Cache::stream,
                                                Cache::fed};

constexpr const CacheFacts& facts_of(Cache cache) {
  return cache_table.at(static_cast<int>(cache));
}

}  // namespace vectune
