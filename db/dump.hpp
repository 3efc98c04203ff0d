#pragma once

#include <cstddef>
#include <iosfwd>
#include <string_view>

#include "db/store.hpp"

namespace vectune {

inline constexpr std::size_t longest_dump_line = std::size_t{64} << 20;

/// Throws if a write to the stream has failed.
void require_written(const std::ostream& out);

/// Writes JSON Lines. Stores with the same records give the same bytes.
void dump(const Store& store, DumpScope scope, std::ostream& out);

struct ImportCounts {
  std::size_t runs = 0;
  std::size_t races = 0;
  std::size_t new_runs = 0;
  std::size_t new_races = 0;

  /// Adds the record to the store, and counts it.
  void add(Store& store, const Run& run);
  void add(Store& store, const Race& race);

  bool operator==(const ImportCounts&) const = default;
};

/// Adds all of a dump, or nothing. `name` is what messages call it.
ImportCounts import_dump(Store& store, std::istream& in, std::string_view name);

}  // namespace vectune
