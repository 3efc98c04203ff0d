#pragma once

#include <filesystem>

#include "src/cli/commands.hpp"

namespace vectune {

/// `--db`, else VECTUNE_DB, else vectune/results.db in the XDG data folder.
std::filesystem::path database_path(const CommonFlags& common);

Templates load_templates(const CommonFlags& common);
/// For a printed command: see `Results`.
std::string result_flags(const CommonFlags& common);
/// For reading. Warns if `--db` names no database.
Results open_results(const CommonFlags& common, const Templates& templates);

/// vectune/ in the XDG cache folder.
std::filesystem::path cache_folder();
/// Empty if the environment names none.
std::filesystem::path cache_folder_if_any();

/// Throws bad input if `-o` names the database, a template in use or one of `inputs`, which writing
/// would destroy.
void require_not_input(const std::string& output, const CommonFlags& common,
                       std::vector<std::filesystem::path> inputs = {});

/// An environment variable, or empty.
std::string environment(const char* name);

}  // namespace vectune
