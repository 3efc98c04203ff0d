#include "src/cli/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/cli/workshop.hpp"
#include "src/report/json.hpp"
#include "tuner/core/text.hpp"
#include "tuner/measure/worker.hpp"
#include "tuner/process/fork.hpp"

template <>
struct nlohmann::adl_serializer<vectune::Seconds> {
  static void to_json(json& number, vectune::Seconds time) { number = time.count(); }
  static void from_json(const json& number, vectune::Seconds& time) {
    time = vectune::Seconds(number.get<double>());
  }
};

namespace vectune {

// How attempts get back from the process that made them.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attempt, end, detail, failures, candidates, launches, covered,
                                   cut_short, searching, total)

namespace {

Shard shard_of(const std::vector<Device>& devices, int index) {
  const auto is_alike = [&](const Device& other) { return other.model == devices[index].model; };
  return {
      static_cast<std::size_t>(std::count_if(devices.begin(), devices.begin() + index, is_alike)),
      static_cast<std::size_t>(std::ranges::count_if(devices, is_alike))};
}

/// The lists are joined, and the seconds are the slowest GPU's.
std::string joined_json(const std::vector<std::string>& documents) {
  Json all = Json::parse(documents.front());
  for (std::size_t i = 1; i < documents.size(); ++i) {
    const Json next = Json::parse(documents[i]);
    for (const auto& entry : next.items()) {
      Json& sum = all[entry.key()];
      if (sum.is_array()) sum.insert(sum.end(), entry.value().begin(), entry.value().end());
      if (sum.is_number()) sum = std::max(sum, entry.value());
    }
  }
  return json_document(all);
}

/// Work for some of the GPUs, by their index.
class Shift {
 public:
  void add(int index, const std::function<int()>& work) {
    indices_.push_back(index);
    tasks_.emplace_back([=] {
      label_messages(fmt::format("GPU {}: ", index));
      return reporting_errors(work);
    });
  }

  /// What each GPU printed, if anything. `status` gets an interruption, or the first failure.
  std::map<int, std::string> run(int& status) const {
    std::map<int, std::string> outputs;
    auto index = indices_.begin();
    for (const auto& [exit_status, output] : run_forked(tasks_)) {
      if (!exit_status)
        print_error(fmt::format("the process for GPU {} was killed. Run again to go on", *index));
      if (status == 0 || exit_status == static_cast<int>(ErrorKind::interrupted))
        status = exit_status.value_or(static_cast<int>(ErrorKind::failed));
      if (exit_status && !output.empty()) outputs[*index] = output;
      ++index;
    }
    return outputs;
  }

 private:
  std::vector<int> indices_;
  std::vector<std::function<int()>> tasks_;
};

}  // namespace

int tune_every_gpu(const CommonFlags& common, const Kernels& kernels, const Job& job,
                   const DeviceFlags& flags, TuningOptions options) {
  const std::vector<Device> devices = visible_devices();
  options.among_gpus = devices.size() > 1;
  const auto share_of = [&](int index) { return job.part(shard_of(devices, index)); };
  const auto workshop_at = [&](int index) {
    DeviceFlags device = flags;
    device.index = index;
    return Workshop(common, kernels, job, device);
  };

  Shift searches;
  for (int index = 0; index < std::ssize(devices); ++index) {
    if (share_of(index).problems().empty()) continue;
    searches.add(index, [&, index] {
      const nlohmann::json attempts =
          search_job(workshop_at(index).tuning(), share_of(index), options);
      print(attempts.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
      return 0;
    });
  }
  int status = 0;
  std::map<int, std::vector<Attempt>> by_model;  // Under the first of its GPUs that has worked.
  for (const auto& [index, output] : searches.run(status)) {
    const auto is_alike = [&, at = index](const auto& entry) {
      return devices[entry.first].model == devices[at].model;
    };
    const auto first = std::ranges::find_if(by_model, is_alike);
    std::vector<Attempt>& all = first != by_model.end() ? first->second : by_model[index];
    const std::vector<Problem> problems = share_of(index).problems();
    const auto attempts = nlohmann::json::parse(output);
    for (std::size_t i = 0; i < problems.size(); ++i)
      all.emplace_back(attempts.at(i).get<Attempt>()).problem = problems[i];
  }

  if (status == static_cast<int>(ErrorKind::interrupted)) return status;

  Shift conclusions;
  for (const auto& entry : by_model) {
    conclusions.add(entry.first, [&] {
      return workshop_at(entry.first).conclude(job, options, entry.second, common.json);
    });
  }
  std::vector<std::string> outputs;
  for (const auto& [index, output] : conclusions.run(status)) outputs.push_back(output);
  if (!outputs.empty()) print(common.json ? joined_json(outputs) : join(outputs, "\n"));
  return status;
}

}  // namespace vectune
