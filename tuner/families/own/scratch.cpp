#include "tuner/families/own/scratch.hpp"

#include <fmt/format.h>

#include "tuner/families/own/plan.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

constexpr double most_combinations = 65536;
// Past so many, a length is taken to be possible.
constexpr int most_refutations = 2000;

using Lengths = std::multimap<std::int64_t, Config, std::greater<>>;

/// For each combination of the parameters that its length names.
Lengths lengths_of(const OwnKernel& own, const Operand& scratch, const Problem& problem,
                   int sm_count) {
  const std::vector<std::string> words = words_in(scratch.amount);
  const Space named(filtered(own.space.parameters,
                             [&](const Parameter& each) { return contains(words, each.name); }),
                    [](const Point&) { return true; });
  if (named.unconstrained_size() > most_combinations) {
    throw bad_input(fmt::format(
        "the parameters in the length of {} have more than {} combinations. Name fewer there",
        scratch.name, most_combinations));
  }
  Lengths lengths;
  named.for_each([&](const Point& point) {
    const Config config = named.config_at(point);
    try {
      const auto length = own.quantities(config, problem).on_gpu(sm_count).value(scratch.amount);
      if (static_cast<std::uint64_t>(length) <= max_size) lengths.emplace(length, config);
    } catch (const Error&) {
      // Such a config gets an objection of its own.
    }
    return true;
  });
  return lengths;
}

/// Whether some config with these settings may run. Each step that it takes costs `effort`.
bool may_run(const OwnKernel& own, const Op& op, const Config& settings, const Problem& problem,
             int sm_count, int& effort) {
  if (--effort < 0) return true;
  // The arrays serve every cache state, and the GPU's architecture is not known here.
  SpaceEdits edits{.constraints = filtered(own.constraints, [](const std::string& text) {
                     return !contains(words_in(text), "arch") && !contains(words_in(text), "cache");
                   })};
  for (const auto& [name, value] : settings.settings) edits.values.push_back({name, {value}});
  const Space space = op.rules().space({problem}, edits);
  bool found = space.unconstrained_size() > most_combinations;
  if (found) return true;
  space.for_each([&](const Point& point) {
    found =
        --effort < 0 || own_launches(own, own.call, space.config_at(point), op, problem, sm_count)
                            .objection.empty();
    return !found;
  });
  return found;
}

}  // namespace

std::vector<std::uint64_t> most_own_scratch(const OwnKernel& own, const Op& op,
                                            const Problem& problem, int sm_count) {
  std::vector<std::uint64_t> most;
  for (const Operand& scratch : filtered(op.operands, is_scratch)) {
    most.push_back(1);
    if (!own.call.passes(scratch.name)) continue;
    int effort = most_refutations;
    for (const auto& [length, settings] : lengths_of(own, scratch, problem, sm_count)) {
      if (!may_run(own, op, settings, problem, sm_count, effort)) continue;
      most.back() = std::max<std::int64_t>(length, 1);
      break;
    }
  }
  // These two run whatever the constraints say.
  for (const Plan& plan :
       {own_launches(own, own.call, own.space.default_config, op, problem, sm_count),
        own_launches(own, own.reference_call(), own.reference_settings(), op, problem, sm_count)}) {
    for (std::size_t i = 0; i < plan.scratch_elements.size(); ++i)
      most[i] = std::max(most[i], plan.scratch_elements[i]);
  }
  return most;
}

}  // namespace vectune
