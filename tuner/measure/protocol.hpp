#pragma once

// What the parent and the GPU worker say to each other. Each request has a "do":
//
//   devices                      -> {devices}
//   open {index}                 -> {details}
//   timers {cubin}               -> nothing
//   own {file, kernel, arguments, check, tolerance} -> nothing. It makes a user's op known.
//   problem {problem, probes}    -> {allocations} or {no_room}. `probes` names a loaded module.
//   move                         -> {}, once the problem is on its next allocation
//   load {modules}               -> {}
//   check {contenders}           -> one Verification for each contender
//   time {order}                 -> {times_us}, in parts, until all are sent
//   health                       -> {health}
//
// A worker whose context has died says {crash} and ends.

#include <nlohmann/json.hpp>

#include "tuner/cuda/gpu.hpp"
#include "tuner/cuda/nvml.hpp"
#include "tuner/measure/messages.hpp"

namespace vectune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuModel, name, arch, sm_count, bus_bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, model, memory_bytes, l2_bytes, sm_clock_mhz,
                                   memory_clock_mhz, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceDetails, device, cuda_version, shared_per_sm,
                                   shared_reserved_per_block)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Health, sm_clock_mhz, other_processes, throttle_reasons)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Workload, op, dtype, cache)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, workload, n)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, block, tile_bytes, staging_bytes, waves, resident,
                                   most_blocks, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedLaunch, entry, shape, dependent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Accuracy, rms, worst)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OwnArgument, name, read, written, type, amount, timed_value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FixedLaunch, grid, block, shared_bytes, words, arrays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Enrolment, id, module, kind, launches, main, entry, fixed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verification, status, detail, blocks_per_sm, accuracy)

}  // namespace vectune
