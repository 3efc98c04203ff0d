#include "tuner/core/file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "tuner/core/error.hpp"

namespace vectune {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 65536> chunk{};
  while (file && content.size() <= max_bytes) {
    file.read(chunk.data(), chunk.size());
    content.append(chunk.data(), file.gcount());
  }
  if (content.size() > max_bytes) {
    throw bad_input(fmt::format("{} is over the limit of {} bytes", path.string(), max_bytes));
  }
  if (!file.eof()) {
    throw bad_input(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, [&](std::ostream& file) { file << content; });
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  // A rename would replace a link, a pipe or a device, so those are written through.
  const fs::file_status status = fs::symlink_status(path, error);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path draft = in_place ? path : fs::path(fmt::format("{}.{}~", path.string(), getpid()));

  std::ofstream file(draft, std::ios::binary);
  try {
    if (file) write(file);
  } catch (...) {
    if (!in_place) fs::remove(draft, error);
    throw;
  }
  if (file) file.close();
  if (file && (in_place || std::rename(draft.c_str(), path.c_str()) == 0)) return;
  const std::string cause = std::strerror(errno);
  if (!in_place) fs::remove(draft, error);
  throw run_failed(fmt::format("cannot write {}: {}", path.string(), cause));
}

}  // namespace vectune
