#include "tuner/cuda/nvrtc.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>

#include "tuner/core/text.hpp"
#include "tuner/cuda/nvrtc_places.hpp"

#define NVRTC_CALL(name, ...) library_.find<decltype(name)>(#name)(__VA_ARGS__)

namespace vectune {
namespace {

constexpr int oldest_supported = 1204;

int version_of(const Library& library) {
  int major = 0;
  int minor = 0;
  if (auto* ask = library.find<decltype(nvrtcVersion)>("nvrtcVersion")) ask(&major, &minor);
  return major * 100 + minor;
}

std::vector<int> architectures_of(const Library& library) {
  auto* ask_count = library.find<decltype(nvrtcGetNumSupportedArchs)>("nvrtcGetNumSupportedArchs");
  auto* ask_list = library.find<decltype(nvrtcGetSupportedArchs)>("nvrtcGetSupportedArchs");
  if (ask_count == nullptr || ask_list == nullptr) return {};
  int count = 0;
  ask_count(&count);
  std::vector<int> architectures(count);
  ask_list(architectures.data());
  return architectures;
}

Library open_nvrtc(int newest_major, int arch) {
  std::vector<std::string> too_old;
  std::vector<std::string> unfit;
  std::string failure;
  for (const std::string& place : nvrtc_places(newest_major)) {
    Library library({place});
    const int version = version_of(library);
    const bool fits =
        version / 100 <= newest_major && (arch == 0 || contains(architectures_of(library), arch));
    if (fits && version >= oldest_supported) return library;
    if (version != 0) (fits ? too_old : unfit).push_back(place);
    if (failure.empty()) failure = library.failure();
    // While it is open, the loader answers with it for every other copy's bare name.
    library.close();
  }
  append(too_old, unfit);
  Library fallback(too_old);
  if (fallback.is_open()) return fallback;
  throw run_failed(fmt::format(
      "cannot load NVRTC ({}). Install the CUDA toolkit 12.4 or later, and name it in CUDA_HOME",
      failure));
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

Nvrtc::Nvrtc(int newest_major, int arch)
    : library_(open_nvrtc(newest_major, arch)), version_(version_of(library_)) {
  // NVRTC opens this by its bare name, which fails outside the loader's path unless it is loaded.
  const Library builtins(
      {fmt::format("{}/libnvrtc-builtins.so.{}.{}", library_.folder_of("nvrtcVersion"),
                   version_ / 100, version_ % 100)});
}

std::vector<int> Nvrtc::architectures() const { return architectures_of(library_); }

Compilation Nvrtc::compile(const std::string& source, int arch,
                           const CompileSettings& settings) const {
  // A real architecture has the inline PTX checked now, and needs no compiler in the driver.
  std::vector<std::string> words = {fmt::format("--gpu-architecture=sm_{}", arch), "--std=c++17",
                                    "-default-device"};
  for (const std::string& option : settings.options) {
    // NVRTC refuses an option that is given twice.
    const std::string name = option.substr(0, option.find('=')) + '=';
    std::erase_if(words, [&](const std::string& word) { return word.starts_with(name); });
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
  const auto addresses = mapped(settings.names, [](const std::string& name) { return '&' + name; });
  for (const std::string& address : addresses)
    NVRTC_CALL(nvrtcAddNameExpression, program, address.c_str());
  Compilation result;
  std::size_t size = 0;
  if (NVRTC_CALL(nvrtcCompileProgram, program, static_cast<int>(options.size()), options.data()) ==
      NVRTC_SUCCESS) {
    NVRTC_CALL(nvrtcGetCUBINSize, program, &size);
    result.cubin.resize(size);
    NVRTC_CALL(nvrtcGetCUBIN, program, result.cubin.data());
    for (const std::string& address : addresses) {
      const char* entry = nullptr;
      NVRTC_CALL(nvrtcGetLoweredName, program, address.c_str(), &entry);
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
