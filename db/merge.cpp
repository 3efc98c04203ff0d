#include "db/merge.hpp"

#include <fmt/format.h>

#include "tuner/core/error.hpp"

namespace vectune {

ImportCounts merge(Store& store, std::span<const std::filesystem::path> databases) {
  ImportCounts counts;
  const auto add_run = [&](const Run& run) {
    ++counts.runs;
    counts.new_runs += store.add(run) ? 1 : 0;
  };
  const auto add_race = [&](const Race& race) {
    ++counts.races;
    counts.new_races += store.add(race) ? 1 : 0;
  };
  store.atomically([&] {
    for (const std::filesystem::path& path : databases) {
      try {
        const std::optional<Store> other = Store::open_for_reading(path);
        if (!other) throw bad_input("there is no such database");
        other->visit(DumpScope::everything, add_run, add_race);
      } catch (const Error& error) {
        throw Error(error.kind(),
                    fmt::format("merging {}: {}. Nothing was merged", path.string(), error.what()));
      }
    }
  });
  return counts;
}

}  // namespace vectune
