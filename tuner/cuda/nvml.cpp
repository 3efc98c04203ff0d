#include "tuner/cuda/nvml.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

// Many toolkits come without nvml.h, so the few constants used are stated here.
constexpr int sm_clock = 1;
constexpr std::array<std::pair<unsigned long long, const char*>, 5> slowdowns = {{
    {0x04, "power cap"},
    {0x08, "hardware slowdown"},
    {0x20, "thermal limit"},
    {0x40, "hardware thermal limit"},
    {0x80, "power brake"},
}};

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

  // Asked with no room for the list, it fails but gives the count. Process ids would not help:
  // inside a container they are the host's.
  unsigned processes = 0;
  call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &processes, static_cast<void*>(nullptr));

  unsigned long long bits = 0;
  call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &bits);
  std::vector<std::string> reasons;
  for (const auto& [bit, reason] : slowdowns) {
    if ((bits & bit) != 0) reasons.emplace_back(reason);
  }
  return {static_cast<int>(clock_mhz), std::max(static_cast<int>(processes) - 1, 0),
          join(reasons, ", ")};
}

}  // namespace vectune
