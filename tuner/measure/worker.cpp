#include "tuner/measure/worker.hpp"

#include <fmt/format.h>

#include <numeric>

#include "tuner/worker/arrays.hpp"
#include "tuner/worker/protocol.hpp"
#include "tuner/worker/server.hpp"

namespace vectune {
namespace {

// For requests that run no candidate. A driver's first start can take many seconds.
constexpr auto routine_patience = std::chrono::seconds(120);

void tell(const Child& child, const WorkerRequest& request) {
  child.channel().send(encode(request));
}

template <class Reply>
Reply await(const Child& child, Clock::duration patience = routine_patience) {
  const std::array channels = {&child.channel()};
  if (!Channel::wait_for_any(channels, Clock::now() + patience)) {
    throw WorkerLost(TrialStatus::timed_out,
                     fmt::format("the GPU gave no answer within {:.1f} s",
                                 std::chrono::duration<double>(patience).count()));
  }
  const std::optional<std::string> bytes = child.receive();
  if (!bytes) throw WorkerLost(TrialStatus::crashed, "the GPU worker process died");
  auto reply = decode<WorkerReply>(*bytes);
  if (const Crash* crash = std::get_if<Crash>(&reply))
    throw WorkerLost(TrialStatus::crashed, crash->cause);
  return std::get<Reply>(std::move(reply));
}

template <class Reply>
Reply ask(const Child& child, const WorkerRequest& request) {
  tell(child, request);
  return await<Reply>(child);
}

}  // namespace

std::vector<Device> visible_devices() {
  return ask<std::vector<Device>>(Child(worker_role), ListDevices{});
}

Worker::Worker(int device_index)
    : child_(worker_role), details_(ask<DeviceDetails>(child_, OpenDevice{device_index})) {}

void Worker::install_timers(const Module& timers) { tell(child_, InstallTimers{timers.cubin}); }

void Worker::take(const WorkOrder& order) {
  const Room room = ask<Room>(child_, order);
  allocations_ = room.allocations;
  timer_step_us_ = room.timer_step_us;
  if (allocations_ > 0) return;
  const auto gib = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 30); };
  const std::vector<std::uint64_t> bytes =
      bytes_of_copies(order.cases.front().array_bytes(), order.copies);
  throw NoRoom(fmt::format(
      "it does not fit the GPU: its arrays need {:.2f} GiB{} and {:.2f} GiB "
      "are free. Choose a smaller size, or free some memory",
      gib(std::reduce(bytes.begin(), bytes.end())),
      order.by_rows || order.has_reference ? ", its check more," : "", gib(room.free_bytes)));
}

void Worker::next_allocation() { ask<Done>(child_, NextAllocation{}); }

void Worker::load(const std::vector<ModulePtr>& modules) {
  LoadModules cubins;
  for (const ModulePtr& module : modules) {
    if (loaded_.insert(module->id).second) cubins[module->id] = module->cubin;
  }
  if (!cubins.empty()) ask<Done>(child_, cubins);
}

void Worker::check(const std::vector<Enrolment>& plans, Clock::duration patience,
                   const std::function<void(const Verification&)>& report) {
  tell(child_, plans);
  for (std::size_t i = 0; i < plans.size(); ++i) report(await<Verification>(child_, patience));
}

std::vector<double> Worker::time(const std::vector<std::size_t>& ids, const Sampling& sampling,
                                 Clock::duration patience) {
  tell(child_, TimePlans{ids, sampling});
  std::vector<double> times_us;
  while (times_us.size() < ids.size())
    append(times_us, await<std::vector<double>>(child_, patience));
  return times_us;
}

Doubts Worker::doubts(Clock::duration patience) {
  tell(child_, ReadDoubts{});
  return await<Doubts>(child_, patience + routine_patience);
}

Health Worker::health() { return ask<Health>(child_, ReadHealth{}); }

}  // namespace vectune
