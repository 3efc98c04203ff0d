#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "db/connection.hpp"
#include "tuner/core/embedded.hpp"

namespace vectune {

/// SQL scripts. The k-th takes a database from version k - 1 to version k.
using Migrations = std::span<const EmbeddedFile>;

/// The files of db/migrations/.
Migrations migrations();

/// Creates or migrates the file, in one transaction.
std::unique_ptr<Connection> open_writer(const std::filesystem::path& path, Migrations steps);

/// Null if there is no such file. An older database is migrated in a temporary copy.
std::unique_ptr<Connection> open_reader(const std::filesystem::path& path, Migrations steps);

/// Reads a database where it lies in memory. The bytes must outlive the connection.
std::unique_ptr<Connection> open_image(std::string_view bytes);

}  // namespace vectune
