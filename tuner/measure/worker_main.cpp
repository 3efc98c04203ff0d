#include <fmt/format.h>
#include <unistd.h>

#include "tuner/measure/protocol.hpp"
#include "tuner/measure/rig.hpp"
#include "tuner/measure/worker.hpp"
#include "tuner/op/own_op.hpp"

namespace vectune {
namespace {

/// The device, with the driver's own version where NVML knows it.
Device with_driver_version(const DeviceDetails& details, const Nvml& nvml) {
  Device device = details.device;
  const std::string version = nvml.driver_version();
  if (!version.empty()) device.driver = fmt::format("{} ({})", version, device.driver);
  return device;
}

void learn_own_op(const Message& request) {
  OwnKernel own{.file = request.at("file"),
                .launch = {request.at("kernel")},
                .arguments = request.at("arguments"),
                .check = request.at("check")};
  if (!request.at("tolerance").is_null()) own.tolerance = request.at("tolerance").get<double>();
  own_op(own);
}

class Server {
 public:
  void handle(const Message& request, const Channel& parent) {
    const std::string verb = request.at("do");
    if (verb == "devices") {
      parent.send({{"devices", devices()}});
    } else if (verb == "open") {
      parent.send({{"details", open(request.at("index"))}});
    } else if (verb == "timers") {
      install_timers(request.at("cubin"));
    } else if (verb == "own") {
      learn_own_op(request);
    } else if (verb == "problem") {
      parent.send(set_problem(request.at("problem"), request.at("probes")));
    } else if (verb == "move") {
      rig_->next_allocation();
      parent.send(Message::object());
    } else if (verb == "load") {
      for (const auto& module : request.at("modules").items())
        rig_->load(module.key(), module.value());
      parent.send(Message::object());
    } else if (verb == "check") {
      for (const Message& contender : request.at("contenders")) parent.send(rig_->check(contender));
    } else if (verb == "time") {
      rig_->time(request.at("order"), [&](const auto& part) { parent.send({{"times_us", part}}); });
    } else {
      parent.send({{"health", nvml_->health()}});
    }
  }

 private:
  static std::vector<Device> devices() {
    std::vector<Device> found;
    for (const DeviceDetails& details : list_devices()) {
      found.push_back(with_driver_version(details, Nvml(details.pci_bus_id)));
    }
    return found;
  }

  DeviceDetails open(int index) {
    DeviceDetails details = gpu_.emplace(index).details();
    details.device = with_driver_version(details, nvml_.emplace(details.pci_bus_id));
    return details;
  }

  void install_timers(const std::string& cubin) {
    try {
      rig_.emplace(*gpu_, cubin);
    } catch (const CudaError& error) {
      throw run_failed(
          fmt::format("cannot set up the GPU for timing ({}). Check nvidia-smi", error.what()));
    }
  }

  Message set_problem(const Problem& problem, const std::string& probes) {
    try {
      rig_->set_problem(problem, probes);
      return {{"allocations", rig_->allocations()}};
    } catch (const CudaError& error) {
      if (error.cause() != CudaError::Cause::out_of_memory) throw;
      const auto gib = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 30); };
      return {{"no_room",
               fmt::format("it does not fit the GPU: its arrays need {:.2f} GiB and {:.2f} GiB "
                           "are free. Choose a smaller size, or free some memory",
                           gib(total(allocation_bytes(problem))), gib(gpu_->free_bytes()))}};
    }
  }

  std::optional<Gpu> gpu_;
  std::optional<Nvml> nvml_;
  std::optional<Rig> rig_;
};

}  // namespace

int serve_gpu() {
  Server server;
  // The driver releases everything with the process, even a context that is dead.
  _exit(serve_parent([&](const Message& request, const Channel& parent) {
    try {
      server.handle(request, parent);
    } catch (const CudaError& error) {
      parent.send({{"crash", error.what()}});
      _exit(1);
    }
  }));
}

}  // namespace vectune
