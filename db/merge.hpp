#pragma once

#include <filesystem>
#include <span>

#include "db/dump.hpp"

namespace vectune {

/// Adds all of the databases, or nothing. None of them may be the store's own file.
ImportCounts merge(Store& store, std::span<const std::filesystem::path> databases);

}  // namespace vectune
