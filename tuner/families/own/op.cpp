#include "tuner/families/own/op.hpp"

#include <fmt/format.h>

#include <cctype>

#include "tuner/families/own/contents.hpp"
#include "tuner/families/own/header.hpp"
#include "tuner/families/own/plan.hpp"
#include "tuner/families/own/scratch.hpp"
#include "tuner/families/own/torch_module.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/source/declarations.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

Description description_of(const OwnKernel& own, const std::vector<Operand>& operands) {
  std::string kernel = join(mapped(own.call.launches, &OwnLaunch::kernel), "+");
  std::erase_if(kernel, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::string key = fmt::format("kernel {} in {}", kernel, own.call.file);
  const NamedFormula formula = own.check.empty() ? NamedFormula() : canonical(check_formula(own));
  return {.key = key,
          .title = key,
          .name = bare_name(kernel.substr(0, kernel.find('+'))),
          .text = own.check,
          .flags = ' ' + shell_word(own.job) + own.data_flags,
          .job = own.job,
          .noun = "your own kernel",
          .formats = {"cuda", "torch"},
          .axes = own.axes,
          .operands = operands,
          .signature = signature_of(operands),
          .formula = formula,
          .flops_per_element = formula.flops(),
          .launch_count = static_cast<int>(own.call.launches.size() + own.zeroed.size()),
          .is_general = false,
          .arch = own.flags.arch};
}

std::string text_of(const OwnLaunch& launch) {
  return fmt::format("{};{};{};{}", launch.kernel, join(launch.block, ","), join(launch.grid, ","),
                     launch.shared);
}

/// What only newer keys can say. It is empty without them, so that such results stay fresh.
std::vector<std::string> extras_of(const OwnKernel& own) {
  std::vector<std::string> parts;
  if (own.axes != OwnKernel().axes) append(parts, own.axes);
  for (const Operand& each : own.arguments) {
    if (each.is_symbol) parts.push_back("set " + own.variables.at(each.name));
    if (own.zeroed.contains(each.name)) parts.push_back("set " + each.name);
  }
  for (const OwnCall* call : {&own.call, &own.reference_call()}) {
    if (call->source.fingerprint != own.call.source.fingerprint)
      parts.push_back(call->source.fingerprint);
    for (const OwnLaunch& launch : call->launches) {
      if (call->launches.size() > 1 || launch.cooperative ||
          launch.arguments != mapped(own.arguments, &Operand::name)) {
        parts.push_back(fmt::format("{};{};{};{}", call == &own.call, text_of(launch),
                                    join(launch.arguments, ","), launch.cooperative));
      }
    }
  }
  return parts;
}

class OwnOp : public Op {
 public:
  OwnOp(const Description& description, OwnKernel own, const Templates& all)
      : Op(description, all), own_(std::move(own)) {}

  void require_dtype(Dtype dtype) const override {
    Op::require_dtype(check_dtype(own_, require_own_dtype(dtype)));
  }

  void require_tunable(const Problem& problem) const override {
    for (const Array& array : arrays(problem)) require_contents(*this, array, problem);
  }

  std::vector<std::filesystem::path> files() const override {
    std::vector<std::filesystem::path> all = own_.call.source.files;
    if (own_.reference) append(all, own_.reference->source.files);
    for (const Operand& each : own_.arguments) append(all, contents_files(each));
    return all;
  }

  Dtype usual_dtype() const override {
    if (own_.usual_dtype) return *own_.usual_dtype;
    if (!own_.why_no_dtype.empty())
      throw bad_input("the job names no dtype, and the compiler cannot tell it: " +
                      own_.why_no_dtype);
    throw bad_input(own_.call.launches.front().kernel +
                    " does not show what its arrays hold. Name the dtype");
  }

  std::vector<std::string> warnings() const override {
    const UserSource& source = own_.call.source;
    std::vector<std::string> all = own_.notes;
    for (const std::string& unset : unset_constants(source)) {
      if (own_.variables.contains(bare_name(unset))) continue;
      all.push_back(fmt::format(
          "{0} has __constant__ data with no initializer. Its host code does not run here or in an "
          "export, so {1} is zeros. Fill it with constants = [{{ name = \"{1}\" }}]",
          one_line(own_.call.file), unset));
    }
    if (!own_.names_cooperative && source.identifiers.contains("this_grid")) {
      all.push_back(
          one_line(own_.call.file) +
          " uses this_grid(). A kernel that syncs its grid crashes unless its launch says "
          "cooperative = true. For one that does not, say cooperative = false");
    }
    return all;
  }

  std::vector<std::string> export_warnings() const override { return scalar_warnings(own_); }

  std::vector<std::uint64_t> most_scratch(const Problem& problem, int sm_count) const override {
    if (!has_scratch()) return {};
    const auto asked = std::pair(problem, sm_count);
    if (!most_scratch_.contains(asked))
      most_scratch_.emplace(asked, most_own_scratch(own_, *this, problem, sm_count));
    return most_scratch_.at(asked);
  }

  Plan plan(const Problem& problem, const Config& config, int sm_count) const override {
    Plan found = own_plan(own_, own_.call, config, *this, problem, sm_count);
    const std::vector<std::uint64_t> room = most_scratch(problem, sm_count);
    if (found.objection.empty() &&
        !std::ranges::equal(found.scratch_elements, room, std::less_equal<>())) {
      return {.checking = found.checking,
              .unit = found.unit,
              .objection = "it needs more scratch than any config that the job allows"};
    }
    return found;
  }

  std::string source_fingerprint(Dtype) const override {
    std::vector<std::string> parts = own_.flags.options;
    for (const auto& [macro, value] : own_.flags.macros)
      parts.push_back(fmt::format("{}={}", macro, value));
    append(parts, own_.flags.nvcc_options);
    if (!own_.flags.arch_suffix.empty()) parts.push_back(special_target(own_.flags));
    if (own_.compiler == "nvrtc") parts.push_back(own_.compiler);
    for (const Operand& each : own_.stated_arguments) {
      parts.push_back(fmt::format("{};{};{};{};{};{}{}", each.name, each.is_read(),
                                  each.is_written(), each.type, each.amount,
                                  each.timed_value.value_or(0), contents_fingerprint(each)));
    }
    for (const Parameter& parameter : own_.space.parameters) parts.push_back(parameter.name);
    append(parts, {own_.call.source.fingerprint, text_of(own_.call.launches.front()), own_.check,
                   text_of(own_.reference ? own_.reference->launches.front() : OwnLaunch()),
                   to_string(own_.reference_config.value_or(Config())),
                   fmt::format("{}", own_.tolerance.value_or(-1))});
    append(parts, extras_of(own_));
    std::string all = join(parts, "\n");
    std::erase(all, ' ');
    return fingerprint(all);
  }

  Check check(Dtype dtype) const override {
    return {.working = check_dtype(own_, dtype), .by_tolerance = true, .tolerance = own_.tolerance};
  }

  std::optional<Plan> reference(const Problem& problem, int sm_count) const override {
    if (!own_.reference && !own_.reference_config) return std::nullopt;
    Plan found =
        own_plan(own_, own_.reference_call(), own_.reference_settings(), *this, problem, sm_count);
    found.checking = Plan::Checking::reference;
    return found;
  }

  std::string header(const std::vector<Function>& functions, const Warn& warn) const override {
    return own_header(own_, functions, warn);
  }

  std::string torch_module(const std::vector<Function>& functions, const std::string& called,
                           const Warn& warn) const override {
    return own_torch_module(own_, functions, called, warn);
  }

  std::string reference_header(const std::vector<Function>& functions) const override {
    return own_.reference || own_.reference_config ? own_references(own_, functions) + '\n' : "";
  }

  std::string cpp_amount(const Operand& operand, const Workload& workload) const override {
    return own_.quantities(own_.space.default_config, {workload}).on_gpu(1).code(operand.amount);
  }

 private:
  SpaceDefinition space_definition() const override { return own_.space; }

  /// The job's space alone says what the kernel can do.
  bool admits(const Config& config, const Target& target) const override {
    return rules().space(target, {.constraints = own_.constraints}).point_of(config).has_value();
  }

  OwnKernel own_;
  mutable std::map<std::pair<Problem, int>, std::vector<std::uint64_t>> most_scratch_;
};

}  // namespace

OpPtr own_op(const OwnKernel& own, const std::vector<Operand>& operands,
             const Templates& templates) {
  return std::make_shared<OwnOp>(description_of(own, operands), own, templates);
}

}  // namespace vectune
