#include "tests/fuzz/support.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "tuner/core/error.hpp"
#include "tuner/core/record.hpp"

namespace vectune {

namespace fs = std::filesystem;

bool accepts(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const Error& error) {
    require_that(error.kind() == ErrorKind::bad_input, "a refusal is bad input", error.what());
    return false;
  }
}

void require_that(bool holds, std::string_view claim, std::string_view subject) {
  if (holds) return;
  fmt::print(stderr, "It does not hold that {}: {}\n", claim, subject);
  std::abort();
}

const fs::path& scratch_folder() {
  static const struct Folder {
    fs::path path = fs::canonical(fs::temp_directory_path()) / ("vectune-fuzz-" + random_id());

    Folder() { fs::copy(VECTUNE_SOURCE_DIR "/configs/examples", path); }
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
  } folder;
  return folder.path;
}

fs::path scratch_file(std::string_view name, std::string_view content) {
  fs::path path = scratch_folder() / name;
  std::ofstream file(path, std::ios::binary);
  require_that(!(file << content).flush().fail(), "the scratch folder takes a file", name);
  return path;
}

std::string read_any_file(const fs::path& path,
                          std::size_t max_bytes) __asm__("__real_" VECTUNE_READ_FILE);
std::string read_scratch_file(const fs::path& path,
                              std::size_t max_bytes) __asm__("__wrap_" VECTUNE_READ_FILE);

// A job's source, an -include flag and an #include can each name any file on the host.
std::string read_scratch_file(const fs::path& path, std::size_t max_bytes) {
  std::error_code error;
  const fs::path real = fs::canonical(path.c_str(), error);
  if (error || real.parent_path() != scratch_folder())
    throw bad_input(path.string() + " is not in the scratch folder");
  return read_any_file(path, max_bytes);
}

}  // namespace vectune

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  vectune::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
