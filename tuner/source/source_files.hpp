#pragma once

#include <filesystem>
#include <string>

namespace vectune {

inline constexpr std::size_t max_source_bytes = std::size_t{4} << 20;

bool is_file(const std::filesystem::path& path);

/// A pasted command often names these with -I, but their headers are not the user's own.
bool is_system_folder(const std::filesystem::path& folder);

/// With no byte-order mark, and '\n' to end each line. Throws bad input if it is no text.
std::string read_source_text(const std::filesystem::path& file);

/// What messages and `#line` directives call a file: its path from the main source's folder.
std::string source_name(const std::filesystem::path& file, const std::filesystem::path& main);

}  // namespace vectune
