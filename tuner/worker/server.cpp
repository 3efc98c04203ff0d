#include "tuner/worker/server.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "tuner/process/child.hpp"
#include "tuner/worker/protocol.hpp"
#include "tuner/worker/rig.hpp"

namespace vectune {
namespace {

/// The device, with the driver's own version where NVML knows it.
Device with_driver_version(const DeviceDetails& details, const Nvml& nvml) {
  Device device = details.device;
  const std::string version = nvml.driver_version();
  if (!version.empty()) device.driver = fmt::format("{} ({})", version, device.driver);
  return device;
}

/// Answers each kind of request.
struct Server {
  void operator()(ListDevices) const {
    reply(mapped(list_devices(), [](const DeviceDetails& details) {
      return with_driver_version(details, Nvml(details.pci_bus_id));
    }));
  }

  void operator()(OpenDevice request) {
    DeviceDetails details = gpu.emplace(request.index).details();
    details.device = with_driver_version(details, nvml.emplace(details.pci_bus_id));
    reply(details);
  }

  void operator()(const InstallTimers& request) {
    try {
      rig.emplace(*gpu, request.cubin);
    } catch (const CudaError& error) {
      throw run_failed(
          fmt::format("cannot set up the GPU for timing ({}). Check nvidia-smi", error.what()));
    }
  }

  void operator()(const WorkOrder& order) {
    try {
      reply(Room{.allocations = rig->take(order), .timer_step_us = rig->timer_step_us()});
    } catch (const CudaError& error) {
      if (error.cause() != CudaError::Cause::out_of_memory) throw;
      reply(Room{0, gpu->free_bytes()});
    }
  }

  void operator()(NextAllocation) {
    rig->next_allocation();
    reply(Done{});
  }

  void operator()(const LoadModules& modules) {
    for (const auto& [id, cubin] : modules) rig->load(id, cubin);
    reply(Done{});
  }

  void operator()(const CheckPlans& plans) {
    for (const Enrolment& plan : plans) reply(rig->check(plan));
  }

  void operator()(const TimePlans& request) { rig->time(request.ids, request.sampling, reply); }
  void operator()(ReadDoubts) { reply(rig->doubts()); }
  void operator()(ReadHealth) { reply(nvml->health()); }

  std::function<void(const WorkerReply&)> reply;
  std::optional<Gpu> gpu;
  std::optional<Nvml> nvml;
  std::optional<Rig> rig;
};

}  // namespace

int serve_gpu() {
  Server server;
  // The driver releases everything with the process, even a context that is dead.
  _exit(serve_parent([&](const std::string& request, const SendReply& send) {
    server.reply = [&](const WorkerReply& reply) { send(encode(reply)); };
    try {
      std::visit(server, decode<WorkerRequest>(request));
    } catch (const CudaError& error) {
      server.reply(Crash{error.what()});
      _exit(1);
    }
  }));
}

}  // namespace vectune
