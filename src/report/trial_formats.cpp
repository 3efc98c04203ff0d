#include "src/report/trial_formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "db/dump.hpp"
#include "src/report/json.hpp"
#include "tuner/stats/estimate.hpp"
#include "tuner/stats/timer_step.hpp"

namespace vectune {
namespace {

/// A spreadsheet would run a cell that starts like a formula, even in quotes.
std::string cell(std::string_view text) {
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string sides_text(const Problem& problem) {
  return fmt::to_string(fmt::join(problem.extents(), "x"));
}

const char* invalidity_of(TrialStatus status) {
  switch (status) {
    case TrialStatus::ok:
      return "correct";
    case TrialStatus::compile_error:
      return "compile";
    case TrialStatus::wrong_output:
      return "correctness";
    case TrialStatus::timed_out:
      return "timeout";
    default:
      return "runtime";
  }
}

Json t4_result(const TrialRow& row) {
  const auto& [gpu, op_title, race, trial, time_us] = row;
  const Json runtimes_ms = mapped(trial.samples_us, [](double us) { return us / 1000; });
  Json measurements = Json::array();
  if (time_us)
    measurements.push_back({{"name", "time"}, {"value", *time_us / 1000}, {"unit", "ms"}});
  Json subject = to_json(op_title, race.problem);
  subject["shape"] = sides_text(race.problem);
  subject["gpu"] = describe(gpu);
  for (const auto& entry : subject.items())
    measurements.push_back({{"name", entry.key()}, {"value", entry.value()}, {"unit", ""}});
  return {{"timestamp", race.date},
          {"configuration", to_json(trial.config)},
          {"objectives", Json::array({"time"})},
          {"times", {{"runtimes", runtimes_ms}}},
          {"invalidity", invalidity_of(trial.status)},
          {"correctness", trial.status == TrialStatus::ok ? 1 : 0},
          {"measurements", measurements}};
}

}  // namespace

TrialRows every_trial(const Results& results) {
  return [&](const auto& use) {
    std::map<std::string, GpuModel> gpus;  // By run.
    const auto on_race = [&](const Race& race) {
      const std::string title = results.title_of(race.problem.workload.op);
      const double step_us = find_timer_step(race.trials);
      for (const Trial& trial : race.trials) {
        const std::vector<double>& samples = trial.samples_us;
        use({gpus.at(race.run_id), title, race, trial,
             samples.empty() ? std::nullopt : std::optional(middle_mean(samples, step_us))});
      }
    };
    results.local()->visit(
        DumpScope::everything, [&](const Run& run) { gpus[run.id] = run.device.model; }, on_race);
  };
}

TrialRows sound_winners(const Results& results) {
  return [&](const auto& use) {
    for (const GpuModel& gpu : results.catalog().gpus()) {
      for (const Workload& workload : results.catalog().workloads(gpu)) {
        for (const Winner& winner : results.winners(results.find_op(workload.op), gpu, workload)) {
          const Standing& best = winner.best();
          if (!winner.failed)
            use({gpu,
                 results.title_of(workload.op),
                 winner.verdict.race,
                 {best.config},
                 best.time_us.value});
        }
      }
    }
  };
}

void write_csv(const TrialRows& rows, std::ostream& out) {
  out << "gpu,arch,sm_count,bus_bits,op,dtype,cache,n,date,run,sequence,kind,source,config,status,"
         "detail,time_us,samples_us,shape\r\n";
  rows([&](const TrialRow& row) {
    const auto& [gpu, op_title, race, trial, time_us] = row;
    const Workload& workload = race.problem.workload;
    out << fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n",
                       cell(gpu.name), gpu.arch, gpu.sm_count, gpu.bus_bits, cell(op_title),
                       name_of(workload.dtype), name_of(workload.cache), race.problem.n,
                       cell(race.date), cell(race.run_id), race.sequence, name_of(race.kind),
                       cell(race.source), cell(to_string(trial.config)), name_of(trial.status),
                       cell(trial.detail), time_us ? fmt::format("{:.4f}", *time_us) : "",
                       fmt::join(trial.samples_us, " "), sides_text(race.problem));
    require_written(out);
  });
}

void write_t4(const TrialRows& rows, std::ostream& out) {
  out << R"({"schema_version": "1.0.0", "results": [)";
  const char* separator = "\n";
  rows([&](const TrialRow& row) {
    require_written(out << separator << t4_result(row).dump());
    separator = ",\n";
  });
  out << "\n]}\n";
}

}  // namespace vectune
