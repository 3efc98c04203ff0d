#include "tuner/source/source_files.hpp"

#include <fmt/format.h>

#include <array>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"

namespace vectune {

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool is_system_folder(const std::filesystem::path& folder) {
  return std::ranges::any_of(std::array{"cuda_runtime.h", "cuda/std/cstdint", "stdio.h", "Python.h",
                                        "torch/extension.h", "torch/torch.h"},
                             [&](const char* mark) { return is_file(folder / mark); });
}

std::string read_source_text(const std::filesystem::path& file) {
  const std::string bytes = read_file(file, max_source_bytes);
  if (bytes.find('\0') != std::string::npos) {
    throw bad_input(
        fmt::format("{} is binary or UTF-16: a source must be UTF-8 text", file.string()));
  }
  std::string text;
  for (std::size_t i = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r' || bytes[i + 1] != '\n') text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

std::string source_name(const std::filesystem::path& file, const std::filesystem::path& main) {
  const std::filesystem::path folder = absolute(main).lexically_normal().parent_path();
  std::string name =
      one_line(absolute(file).lexically_normal().lexically_proximate(folder).string());
  std::ranges::replace_if(
      name, [](char c) { return c == '"' || c == '\\'; }, '_');
  return name;
}

}  // namespace vectune
