#include "tuner/cuda/nvrtc.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "tuner/core/text.hpp"

#define NVRTC_CALL(name, ...) library_.find<decltype(name)>(#name)(__VA_ARGS__)

namespace vectune {
namespace {

/// CUDA_HOME comes first, since it is how a user chooses. A version that is too new for the driver
/// comes last, and is loaded only so that the error can name it.
std::vector<std::string> places_to_look(int newest_major) {
  std::vector<std::string> names;
  const auto add_toolkit = [&](const char* root, int major) {
    if (root == nullptr || *root == '\0') return;
    for (const char* folder : {"lib64", "lib"}) {
      names.push_back(fmt::format("{}/{}/libnvrtc.so.{}", root, folder, major));
    }
  };
  const char* chosen = std::getenv("CUDA_HOME");
  const bool runs_13 = newest_major >= 13;
  if (runs_13) add_toolkit(chosen, 13);
  add_toolkit(chosen, 12);
  for (const int major : runs_13 ? std::vector{13, 12} : std::vector{12, 13}) {
    names.push_back(fmt::format("libnvrtc.so.{}", major));
    add_toolkit(VECTUNE_CUDA_ROOT, major);
    add_toolkit("/usr/local/cuda", major);
  }
  if (!runs_13) add_toolkit(chosen, 13);
  return names;
}

/// The toolkit's headers, which must be of the same release as the NVRTC in `library_folder`.
std::vector<std::string> include_options(const std::filesystem::path& library_folder) {
  // A toolkit or a conda package, conda's links to one, and Debian's or pip's separate folders.
  for (const char* place :
       {"../include", "../targets/x86_64-linux/include", "../targets/sbsa-linux/include",
        "../../include", "../../cuda_runtime/include"}) {
    std::error_code error;
    const std::filesystem::path folder = canonical(library_folder / place, error);
    if (!error && exists(folder / "cuda_fp16.h", error)) {
      return {"-I" + folder.string(), "-I" + (folder / "cccl").string()};
    }
  }
  return {};
}

}  // namespace

Nvrtc::Nvrtc(int newest_major) : library_(places_to_look(newest_major)) {
  if (!library_.is_open()) {
    throw run_failed(fmt::format(
        "cannot load NVRTC ({}). Install the CUDA toolkit 12.4 or later, and name it in CUDA_HOME",
        library_.failure()));
  }
  int major = 0;
  int minor = 0;
  NVRTC_CALL(nvrtcVersion, &major, &minor);
  version_ = major * 100 + minor;
  // NVRTC opens this by its bare name, which fails outside the loader's path unless it is loaded.
  const Library builtins({fmt::format("{}/libnvrtc-builtins.so.{}.{}",
                                      library_.folder_of("nvrtcVersion"), major, minor)});
}

std::vector<int> Nvrtc::architectures() const {
  int count = 0;
  NVRTC_CALL(nvrtcGetNumSupportedArchs, &count);
  std::vector<int> architectures(count);
  NVRTC_CALL(nvrtcGetSupportedArchs, architectures.data());
  return architectures;
}

Compilation Nvrtc::compile(const std::string& source, int arch,
                           const CompileSettings& settings) const {
  // A real architecture has the inline PTX checked now, and needs no compiler in the driver.
  std::vector<std::string> words = {fmt::format("--gpu-architecture=sm_{}", arch), "--std=c++17",
                                    "-default-device"};
  if (std::any_of(settings.options.begin(), settings.options.end(),
                  [](const std::string& option) { return option.starts_with("--std="); })) {
    std::erase(words, "--std=c++17");
  }
  if (settings.with_toolkit_headers) {
    const std::vector<std::string> folders = include_options(library_.folder_of("nvrtcVersion"));
    words.insert(words.end(), folders.begin(), folders.end());
    words.emplace_back("--device-int128");  // As under nvcc.
  } else if (version_ >= 1204) {
    words.emplace_back("--minimal");
  }
  if (version_ >= 1209) words.emplace_back("--no-cache");  // Its own cache would open the driver.
  words.insert(words.end(), settings.options.begin(), settings.options.end());
  const auto options = mapped(words, [](const std::string& word) { return word.c_str(); });

  nvrtcProgram program = nullptr;
  if (NVRTC_CALL(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) !=
      NVRTC_SUCCESS) {
    throw run_failed("NVRTC could not create a program: the host may be out of memory");
  }
  for (const std::string& kernel : settings.kernels) {
    NVRTC_CALL(nvrtcAddNameExpression, program, kernel.c_str());
  }
  Compilation result;
  std::size_t size = 0;
  if (NVRTC_CALL(nvrtcCompileProgram, program, static_cast<int>(options.size()), options.data()) ==
      NVRTC_SUCCESS) {
    NVRTC_CALL(nvrtcGetCUBINSize, program, &size);
    result.cubin.resize(size);
    NVRTC_CALL(nvrtcGetCUBIN, program, result.cubin.data());
    for (const std::string& kernel : settings.kernels) {
      const char* entry = nullptr;
      NVRTC_CALL(nvrtcGetLoweredName, program, kernel.c_str(), &entry);
      result.entries.emplace_back(entry == nullptr ? "" : entry);
    }
    if (settings.wants_ptx && NVRTC_CALL(nvrtcGetPTXSize, program, &size) == NVRTC_SUCCESS) {
      std::vector<char> ptx(size + 1);
      NVRTC_CALL(nvrtcGetPTX, program, ptx.data());
      result.ptx = ptx.data();
    }
  }
  NVRTC_CALL(nvrtcGetProgramLogSize, program, &size);
  std::vector<char> log(size + 1);
  NVRTC_CALL(nvrtcGetProgramLog, program, log.data());
  result.log = log.data();
  NVRTC_CALL(nvrtcDestroyProgram, &program);
  return result;
}

}  // namespace vectune
