#include "src/cli/local_gpu.hpp"

#include <fmt/format.h>
#include <glob.h>

#include "src/cli/places.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"
#include "tuner/measure/worker.hpp"

// Starting the driver takes far longer than a query, so its answer is remembered for as long as
// nothing changes that decides which card is GPU 0.

namespace vectune {
namespace {

constexpr std::size_t largest_note = 1 << 16;

std::vector<std::string> paths_matching(const char* pattern) {
  glob_t found{};
  glob(pattern, 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// Empty where the kernel does not list the cards, or they are split into MIG slices.
std::string circumstances() {
  const std::string cards = join(paths_matching("/proc/driver/nvidia/gpus/*"), " ");
  if (cards.empty() || !paths_matching("/proc/driver/nvidia/capabilities/gpu*/mig/gi*").empty())
    return {};
  std::string facts = cards + join(paths_matching("/dev/nvidia[0-9]*"), " ");
  for (const char* file : {"/proc/sys/kernel/random/boot_id", "/proc/self/cgroup"}) {
    facts += read_file(file, largest_note);
  }
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "LD_LIBRARY_PATH"}) {
    facts += std::getenv(name) != nullptr ? '=' + environment(name) : "unset";
  }
  return fingerprint(facts);
}

std::optional<GpuModel> recall() {
  try {
    const std::string key = circumstances();
    const std::vector<std::string> note =
        split(read_file(cache_folder() / "local-gpu", largest_note), '\n');
    if (key.empty() || note.size() != 5 || note[0] != key) return std::nullopt;
    return GpuModel{note[1], std::stoi(note[2]), std::stoi(note[3]), std::stoi(note[4])};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void remember(const GpuModel& gpu) {
  try {
    std::filesystem::create_directories(cache_folder());
    write_file(cache_folder() / "local-gpu",
               fmt::format("{}\n{}\n{}\n{}\n{}", circumstances(), gpu.name, gpu.arch, gpu.sm_count,
                           gpu.bus_bits));
  } catch (const std::exception&) {
    // The next query asks the driver again.
  }
}

}  // namespace

std::optional<GpuModel> local_gpu() {
  if (std::optional<GpuModel> known = recall()) return known;
  try {
    const GpuModel gpu = visible_devices().front().model;
    remember(gpu);
    return gpu;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::no_gpu) throw;
    return std::nullopt;
  }
}

}  // namespace vectune
