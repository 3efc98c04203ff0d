#include "db/merge.hpp"

#include <fmt/format.h>

#include "tuner/core/error.hpp"

namespace vectune {

ImportCounts merge(Store& store, std::span<const std::filesystem::path> databases) {
  ImportCounts counts;
  const auto add = [&](const auto& record) { counts.add(store, record); };
  store.atomically([&] {
    for (const std::filesystem::path& path : databases) {
      try {
        const std::optional<Store> other = Store::open_for_reading(path);
        if (!other) throw bad_input("there is no such database");
        other->visit(DumpScope::everything, add, add);
      } catch (const Error& error) {
        throw Error(error.kind(),
                    fmt::format("merging {}: {}. Nothing was merged", path.string(), error.what()));
      }
    }
  });
  return counts;
}

}  // namespace vectune
