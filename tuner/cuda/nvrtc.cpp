#include "tuner/cuda/nvrtc.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <cstdlib>

#include "tuner/core/error.hpp"

#define NVRTC_CALL(name, ...) library_.find<decltype(name)>(#name)(__VA_ARGS__)

namespace vectune {
namespace {

std::vector<std::string> places_to_look(int newest_major) {
  std::vector<std::string> folders = {""};
  for (const char* root :
       {static_cast<const char*>(std::getenv("CUDA_HOME")), VECTUNE_CUDA_ROOT, "/usr/local/cuda"}) {
    if (root == nullptr) continue;
    folders.push_back(fmt::format("{}/lib64/", root));
    folders.push_back(fmt::format("{}/lib/", root));
  }
  std::vector<std::string> names;
  for (const int major : newest_major >= 13 ? std::vector{13, 12} : std::vector{12, 13}) {
    for (const std::string& folder : folders) {
      names.push_back(fmt::format("{}libnvrtc.so.{}", folder, major));
    }
  }
  return names;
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

Compilation Nvrtc::compile(const std::string& source, int arch) const {
  // A real architecture has the inline PTX checked now, and needs no compiler in the driver.
  const std::string target = fmt::format("--gpu-architecture=sm_{}", arch);
  std::vector<const char*> options = {target.c_str(), "--std=c++17", "-default-device"};
  if (version_ >= 1204) options.push_back("--minimal");
  if (version_ >= 1209) options.push_back("--no-cache");  // Its own cache would open the driver.

  nvrtcProgram program = nullptr;
  if (NVRTC_CALL(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) !=
      NVRTC_SUCCESS) {
    throw run_failed("NVRTC could not create a program: the host may be out of memory");
  }
  Compilation result;
  std::size_t size = 0;
  if (NVRTC_CALL(nvrtcCompileProgram, program, static_cast<int>(options.size()), options.data()) ==
      NVRTC_SUCCESS) {
    NVRTC_CALL(nvrtcGetCUBINSize, program, &size);
    result.cubin.resize(size);
    NVRTC_CALL(nvrtcGetCUBIN, program, result.cubin.data());
  }
  NVRTC_CALL(nvrtcGetProgramLogSize, program, &size);
  std::vector<char> log(size + 1);
  NVRTC_CALL(nvrtcGetProgramLog, program, log.data());
  result.log = log.data();
  NVRTC_CALL(nvrtcDestroyProgram, &program);
  return result;
}

}  // namespace vectune
