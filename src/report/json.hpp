#pragma once

#include <nlohmann/json.hpp>

#include "src/results/lineup.hpp"
#include "tuner/inspect/findings.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

using Json = nlohmann::ordered_json;

/// [low, high]
Json to_interval(const Estimate& estimate);

Json to_json(const Config& config);
Json to_json(const GpuModel& gpu);
Json to_json(const std::vector<Finding>& findings);
/// `title` is the op's.
Json to_json(const std::string& title, const Workload& workload);
Json to_json(const std::string& title, const Problem& problem);

/// What `query` and `tune` print.
Json answer_json(const Op& op, const Answer& answer);
/// The same keys, for an answer that `gets_general_kernel`.
Json general_kernel_json(const Op& op, const Problem& problem, const GpuModel& gpu);

/// The first `count` finalists, the winner among them.
Json finalists_json(const Race& verdict, std::size_t count);

/// A whole output: "version", then `fields`.
std::string json_document(const Json& fields);

}  // namespace vectune
