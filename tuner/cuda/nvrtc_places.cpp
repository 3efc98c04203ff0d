#include "tuner/cuda/nvrtc_places.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using Folders = std::vector<std::filesystem::path>;

std::string value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// A relative folder would load a library from wherever the user happens to stand.
Folders folders_in(const char* variable) {
  Folders folders;
  for (const std::string& folder : split(value_of(variable), ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

Folders toolkit_folders(const Folders& roots) {
  Folders folders;
  for (const std::filesystem::path& root : roots) {
    if (root.empty()) continue;
    for (const char* folder : {"lib64", "lib", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib",
                               "targets/aarch64-linux/lib"}) {
      folders.push_back(root / folder);
    }
  }
  return folders;
}

/// Where pip installs for the Pythons under a prefix.
Folders package_folders(const std::filesystem::path& prefix) {
  Folders folders;
  std::error_code error;
  for (std::filesystem::directory_iterator each(prefix / "lib", error), end; !error && each != end;
       each.increment(error)) {
    if (!each->path().filename().string().starts_with("python3")) continue;
    for (const char* name : {"site-packages", "dist-packages"})
      folders.push_back(each->path() / name);
  }
  std::ranges::sort(folders);
  return folders;
}

/// Those of the active conda environment, and of pip's packages, such as PyTorch brings.
Folders environment_folders() {
  Folders prefixes = folders_in("VIRTUAL_ENV");
  append(prefixes, folders_in("CONDA_PREFIX"));
  for (const std::filesystem::path& bin : folders_in("PATH")) add_once(prefixes, bin.parent_path());
  for (const std::filesystem::path& home : folders_in("HOME")) add_once(prefixes, home / ".local");

  Folders packages = folders_in("PYTHONPATH");
  for (const std::filesystem::path& prefix : prefixes) append(packages, package_folders(prefix));
  Folders folders = toolkit_folders(folders_in("CONDA_PREFIX"));
  for (const std::filesystem::path& folder : packages) {
    for (const char* name : {"cu13", "cuda_nvrtc"})
      folders.push_back(folder / "nvidia" / name / "lib");
  }
  return folders;
}

}  // namespace

std::vector<std::string> nvrtc_places(int newest_major) {
  // The empty folder stands for the loader's own search, which finds only one copy.
  Folders system = folders_in("LD_LIBRARY_PATH");
  system.emplace_back();
  append(system, toolkit_folders({VECTUNE_CUDA_ROOT, "/usr/local/cuda"}));

  std::vector<std::string> places;
  std::vector<std::string> too_new;
  for (const Folders& folders :
       {toolkit_folders({value_of("CUDA_HOME")}), system, environment_folders()}) {
    for (const int major : {13, 12}) {
      for (const std::filesystem::path& folder : folders) {
        const std::filesystem::path file = folder / fmt::format("libnvrtc.so.{}", major);
        std::error_code error;
        if (folder.empty() || exists(file, error))
          add_once(major > newest_major ? too_new : places, file.string());
      }
    }
  }
  append(places, too_new);
  return places;
}

}  // namespace vectune
