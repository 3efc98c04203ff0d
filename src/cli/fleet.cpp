#include "src/cli/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/cli/console.hpp"
#include "src/report/json.hpp"
#include "tuner/core/text.hpp"
#include "tuner/measure/worker.hpp"
#include "tuner/process/fork.hpp"

namespace vectune {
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

}  // namespace

int tune_every_gpu(const CommonFlags& common, const Job& job,
                   const std::function<int(const Job& share, int device_index)>& tune) {
  const std::vector<Device> devices = visible_devices();
  std::vector<std::function<int()>> tasks;
  for (int index = 0; index < std::ssize(devices); ++index) {
    const Job share = job.part(shard_of(devices, index));
    if (share.problems().empty()) continue;
    tasks.emplace_back([=] {
      label_messages(fmt::format("GPU {}: ", index));
      return reporting_errors([&] { return tune(share, index); });
    });
  }
  int status = 0;
  std::vector<std::string> outputs;
  for (const auto& [exit_status, output] : run_forked(tasks)) {
    if (!exit_status) print_error("the process for one GPU was killed. Run again to go on");
    if (status == 0) status = exit_status.value_or(static_cast<int>(ErrorKind::failed));
    if (exit_status && !output.empty()) outputs.push_back(output);
  }
  if (!outputs.empty()) print(common.json ? joined_json(outputs) : join(outputs, "\n"));
  return status;
}

}  // namespace vectune
