#include "tuner/cuda/nvml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tuner/core/text.hpp"
#include "tuner/cuda/driver.hpp"

namespace vectune {
namespace {

// Many toolkits come without nvml.h, so the few constants used are stated here.
constexpr int sm_clock = 1;
constexpr std::array<std::pair<unsigned long long, const char*>, 5> slowdowns = {{
    {0x04, power_cap_reason},
    {0x08, "hardware slowdown"},
    {0x20, "thermal limit"},
    {0x40, "hardware thermal limit"},
    {0x80, "power brake"},
}};

struct ProcessInfo {
  unsigned pid;
  unsigned long long used_bytes;  ///< All ones where the driver cannot tell.
  unsigned gpu_instance;
  unsigned compute_instance;
};

constexpr unsigned most_processes = 256;
// An X server holds a few MiB on every card, even on those where it has no screen.
constexpr unsigned long long idle_server_bytes = 16ULL << 20;
// Many hosts trim the limit a little, which kernels that wait for memory do not notice.
constexpr double usual_power_share = 0.75;

}  // namespace

Nvml::Nvml(const std::string& pci_bus_id) : library_({"libnvidia-ml.so.1"}) {
  if (!call("nvmlInit_v2") ||
      !call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_)) {
    device_ = nullptr;
  }
}

std::string Nvml::driver_version() const {
  std::array<char, 96> text{};
  call("nvmlSystemGetDriverVersion", text.data(), static_cast<unsigned>(text.size()));
  return text.data();
}

Health Nvml::health() const {
  if (device_ == nullptr) return {};
  unsigned clock_mhz = 0;
  call("nvmlDeviceGetClockInfo", device_, sm_clock, &clock_mhz);
  // A split card's own handle counts the processes of every instance, or refuses to count.
  return {static_cast<int>(clock_mhz), other_processes(is_split() ? own_instance() : device_),
          throttle_reasons(), setup_warnings()};
}

bool Nvml::is_split() const {
  unsigned current = 0;
  unsigned pending = 0;
  return call("nvmlDeviceGetMigMode", device_, &current, &pending) && current != 0;
}

void* Nvml::own_instance() const {
  CUdevice device = 0;
  CUuuid uuid{};
  CUDA_CALL(cuCtxGetDevice, &device);
  CUDA_CALL(cuDeviceGetUuid_v2, &uuid, device);
  std::string name = "MIG";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) name += '-';
    name += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  void* instance = nullptr;
  return call("nvmlDeviceGetHandleByUUID", name.c_str(), &instance) ? instance : nullptr;
}

int Nvml::other_processes(void* device) const {
  if (device == nullptr) return 0;
  // Asked with no room for the list, these fail but give the count. Process ids would not help:
  // inside a container they are the host's. To the first, all of MPS's clients are one process.
  unsigned most = 1;
  for (const char* symbol :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetMPSComputeRunningProcesses_v3"}) {
    unsigned count = 0;
    call(symbol, device, &count, static_cast<void*>(nullptr));
    most = std::max(most, count);
  }
  return static_cast<int>(most) - 1;
}

bool Nvml::is_drawing() const {
  std::vector<ProcessInfo> processes(most_processes);
  unsigned count = most_processes;
  if (!call("nvmlDeviceGetGraphicsRunningProcesses_v3", device_, &count,
            static_cast<void*>(processes.data()))) {
    return count > most_processes;
  }
  processes.resize(count);
  return std::ranges::any_of(
      processes, [](const ProcessInfo& each) { return each.used_bytes > idle_server_bytes; });
}

std::string Nvml::throttle_reasons() const {
  unsigned long long bits = 0;
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", device_, &bits))
    call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &bits);  // Its deprecated name.
  std::vector<std::string> reasons;
  for (const auto& [bit, reason] : slowdowns) {
    if ((bits & bit) != 0) reasons.emplace_back(reason);
  }
  return join(reasons, ", ");
}

std::vector<std::string> Nvml::setup_warnings() const {
  std::vector<std::string> warnings;
  if (is_split()) {
    warnings.emplace_back(
        "the GPU is a MIG instance: work on the card's other instances draws on the same power and "
        "can change the clock. Measure while they are idle");
  } else if (is_drawing()) {
    warnings.emplace_back(
        "a desktop or another graphics program is using the GPU, which disturbs the times. Close "
        "it, or use a GPU with no display");
  }
  // The cap shows among the throttle reasons only while it bites, and we look between samples.
  unsigned limit_mw = 0;
  unsigned default_mw = 0;
  if (call("nvmlDeviceGetEnforcedPowerLimit", device_, &limit_mw) &&
      call("nvmlDeviceGetPowerManagementDefaultLimit", device_, &default_mw) && limit_mw > 0 &&
      limit_mw < usual_power_share * default_mw) {
    warnings.push_back(
        fmt::format("the GPU's power is capped at {} of {} W, so times may be slower than on other "
                    "cards of its model. See nvidia-smi -q -d POWER",
                    limit_mw / 1000, default_mw / 1000));
  }
  return warnings;
}

}  // namespace vectune
