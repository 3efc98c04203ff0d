#include "src/session/fleet.hpp"

#include <fmt/format.h>

#include "tuner/process/fork.hpp"
#include "tuner/process/message.hpp"

template <>
struct nlohmann::adl_serializer<vectune::Seconds> {
  static void to_json(json& number, vectune::Seconds time) { number = time.count(); }
  static void from_json(const json& number, vectune::Seconds& time) {
    time = vectune::Seconds(number.get<double>());
  }
};

namespace vectune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Workload, op, dtype, cache)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, workload, n, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attempt, problem, end, detail, failures, candidates, launches,
                                   covered, cut_short, searching, total)

namespace {

Shard shard_of(const std::vector<Device>& devices, int index) {
  const auto is_alike = [&](const Device& other) { return other.model == devices[index].model; };
  return {
      static_cast<std::size_t>(std::count_if(devices.begin(), devices.begin() + index, is_alike)),
      static_cast<std::size_t>(std::ranges::count_if(devices, is_alike))};
}

using AttemptsByGpu = std::map<int, std::vector<Attempt>>;

/// Has each GPU work on its attempts. Returns them as they then are, for those that got through.
AttemptsByGpu work_at_once(const AttemptsByGpu& shares, const FleetConsole& console, int& status,
                           const std::function<int(TuningRun&, std::vector<Attempt>&)>& work) {
  std::vector<std::function<ForkResult()>> tasks;
  for (const auto& share : shares) {
    tasks.emplace_back([&] {
      ForkResult result;
      result.status = console.on_gpu(share.first, [&](TuningRun& tuning) {
        std::vector<Attempt> attempts = share.second;
        const int exit_status = work(tuning, attempts);
        result.message = encode(attempts);
        return exit_status;
      });
      return result;
    });
  }
  AttemptsByGpu done;
  auto share = shares.begin();
  for (const auto& [exit_status, message] : run_forked(tasks)) {
    const int index = share++->first;
    if (!exit_status)
      console.print_error(
          fmt::format("the process for GPU {} was killed. Run again to go on", index));
    if (status == 0 || exit_status == static_cast<int>(ErrorKind::interrupted))
      status = exit_status.value_or(static_cast<int>(ErrorKind::failed));
    if (exit_status && !message.empty()) done[index] = decode<std::vector<Attempt>>(message);
  }
  return done;
}

}  // namespace

FleetOutcome tune_every_gpu(const Job& job, TuningOptions options, const FleetConsole& console) {
  const std::vector<Device> devices = visible_devices();
  options.among_gpus = devices.size() > 1;
  AttemptsByGpu shares;
  for (int index = 0; index < std::ssize(devices); ++index) {
    for (const Problem& problem : job.part(shard_of(devices, index)).problems())
      shares[index].push_back({problem});
  }

  FleetOutcome outcome;
  const auto search = [&](TuningRun& tuning, std::vector<Attempt>& attempts) {
    attempts = search_problems(tuning, mapped(attempts, &Attempt::problem), options);
    return 0;
  };
  std::map<GpuModel, int> leaders;  // Each model's first GPU that has worked.
  AttemptsByGpu by_model;
  for (const auto& [index, attempts] : work_at_once(shares, console, outcome.status, search))
    append(by_model[leaders.try_emplace(devices[index].model, index).first->second], attempts);
  if (outcome.status == static_cast<int>(ErrorKind::interrupted)) return outcome;

  const auto finish = [&](TuningRun& tuning, const std::vector<Attempt>& attempts) {
    conclude(tuning, options, attempts);
    return console.report_trouble(attempts);
  };
  for (const auto& [index, attempts] : work_at_once(by_model, console, outcome.status, finish))
    outcome.tuned.push_back({devices[index].model, attempts});
  return outcome;
}

}  // namespace vectune
