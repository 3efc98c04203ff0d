#include "tuner/measure/worker.hpp"

#include <fmt/format.h>

#include <array>

#include "tuner/measure/protocol.hpp"

namespace vectune {
namespace {

// For requests that run no candidate. A driver's first start can take many seconds.
constexpr auto routine_patience = std::chrono::seconds(120);

Message await(const Child& child, Clock::duration patience = routine_patience) {
  const std::array channels = {&child.channel()};
  if (!Channel::wait_for_any(channels, Clock::now() + patience)) {
    throw WorkerLost(TrialStatus::timed_out,
                     fmt::format("the GPU gave no answer within {:.1f} s",
                                 std::chrono::duration<double>(patience).count()));
  }
  Message reply;
  if (!child.receive(reply)) throw WorkerLost(TrialStatus::crashed, "the GPU worker process died");
  if (reply.contains("crash")) throw WorkerLost(TrialStatus::crashed, reply.at("crash"));
  return reply;
}

Message ask(const Child& child, const Message& request) {
  child.channel().send(request);
  return await(child);
}

}  // namespace

std::vector<Device> visible_devices() {
  return ask(Child(worker_role), {{"do", "devices"}}).at("devices");
}

Worker::Worker(int device_index)
    : child_(worker_role),
      details_(ask(child_, {{"do", "open"}, {"index", device_index}}).at("details")) {}

void Worker::install_timers(const Module& timers) {
  child_.channel().send({{"do", "timers"}, {"cubin", timers.cubin}});
}

void Worker::set_problem(const Problem& problem, const ModulePtr& probes) {
  load({probes});
  if (const auto& own = op_of(problem.workload).own) {
    child_.channel().send({{"do", "own"},
                           {"file", own->file},
                           {"kernel", own->launch.kernel},
                           {"arguments", own->arguments},
                           {"check", own->check},
                           {"tolerance", own->tolerance ? Message(*own->tolerance) : Message()}});
  }
  const Message reply =
      ask(child_, {{"do", "problem"}, {"problem", problem}, {"probes", probes->id}});
  if (reply.contains("no_room")) throw NoRoom(reply.at("no_room"));
  allocations_ = reply.at("allocations");
}

void Worker::next_allocation() { ask(child_, {{"do", "move"}}); }

void Worker::load(const std::vector<ModulePtr>& modules) {
  std::map<std::string, std::string> cubins;
  for (const ModulePtr& module : modules) {
    if (loaded_.insert(module->id).second) cubins[module->id] = module->cubin;
  }
  if (!cubins.empty()) ask(child_, {{"do", "load"}, {"modules", cubins}});
}

void Worker::check(const std::vector<Enrolment>& contenders, Clock::duration patience,
                   const std::function<void(const Verification&)>& report) {
  child_.channel().send({{"do", "check"}, {"contenders", contenders}});
  for (std::size_t i = 0; i < contenders.size(); ++i) report(await(child_, patience));
}

std::vector<double> Worker::time(const std::vector<std::size_t>& order, Clock::duration patience) {
  child_.channel().send({{"do", "time"}, {"order", order}});
  std::vector<double> times_us;
  while (times_us.size() < order.size()) {
    const std::vector<double> part = await(child_, patience).at("times_us");
    times_us.insert(times_us.end(), part.begin(), part.end());
  }
  return times_us;
}

Health Worker::health() { return ask(child_, {{"do", "health"}}).at("health"); }

}  // namespace vectune
