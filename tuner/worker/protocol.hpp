#pragma once

// What the parent and the GPU worker say to each other.

#include <cstring>

#include "tuner/check/judge.hpp"
#include "tuner/cuda/gpu.hpp"
#include "tuner/cuda/nvml.hpp"
#include "tuner/process/message.hpp"
#include "tuner/worker/order.hpp"

namespace vectune {

// Requests, each with its reply.
struct ListDevices {};  ///< The devices.
struct OpenDevice {
  int index = 0;
};  ///< `DeviceDetails`
struct InstallTimers {
  std::string cubin;
};  ///< None.
// `WorkOrder`: its `Room`.
struct NextAllocation {};                                ///< `Done`
using LoadModules = std::map<std::string, std::string>;  ///< Cubins by their ids. `Done`
using CheckPlans = std::vector<Enrolment>;               ///< A `Verification` for each.
struct TimePlans {
  std::vector<std::size_t> ids;
  Sampling sampling;
};                     ///< A sample for each id, a few at a time.
struct ReadDoubts {};  ///< `Doubts`
struct ReadHealth {};  ///< `Health`

struct Done {};
struct Room {
  int allocations = 0;  ///< Of the problem's arrays. 0 if they do not fit.
  std::uint64_t free_bytes = 0;
  double timer_step_us = 0;
};
/// May come in place of any reply. The worker's context has died, and it ends.
struct Crash {
  std::string cause;
};

using WorkerRequest =
    std::variant<ListDevices, OpenDevice, InstallTimers, WorkOrder, NextAllocation, LoadModules,
                 CheckPlans, TimePlans, ReadDoubts, ReadHealth>;
using WorkerReply = std::variant<Done, Crash, std::vector<Device>, DeviceDetails, Room,
                                 Verification, std::vector<double>, Doubts, Health>;

// What the checking kernels take travels as its bytes.
template <class Plain>
concept IsProbed = std::is_same_v<Plain, Probe> || std::is_same_v<Plain, ProbeArray>;
void to_json(nlohmann::json& bytes, const IsProbed auto& plain) {
  bytes = std::string(reinterpret_cast<const char*>(&plain), sizeof plain);
}
void from_json(const nlohmann::json& bytes, IsProbed auto& plain) {
  std::memcpy(&plain, bytes.get<std::string>().data(), sizeof plain);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuModel, name, arch, sm_count, bus_bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, model, memory_bytes, l2_bytes, sm_clock_mhz,
                                   memory_clock_mhz, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceDetails, device, cuda_version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Health, sm_clock_mhz, other_processes, throttle_reasons,
                                   warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataFile, path, fingerprint, dtype, elements)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayFile, array, dtype, is_expected, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckCase, name, formula, arrays, names, places, files, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Doubts, texts, is_void)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampling, prelude, calls, copies, produced, consumed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimePlans, ids, sampling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkOrder, cases, probes, has_reference, copies, by_tolerance,
                                   by_rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, block, tile_bytes, staging_bytes, waves, resident,
                                   most_blocks, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedLaunch, entry, grid, block, shared_bytes, is_tiled, shape,
                                   span_bytes, dependent, cooperative, zeroed, words, arrays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedSymbol, name, array, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Enrolment, id, module, checking, launches, main, copy_bytes,
                                   symbols, scratch_elements)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Accuracy, rms, worst)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verification, status, detail, blocks_per_sm, accuracy,
                                   is_wrong_from_the_start)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenDevice, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InstallTimers, cubin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Room, allocations, free_bytes, timer_step_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Crash, cause)

}  // namespace vectune
