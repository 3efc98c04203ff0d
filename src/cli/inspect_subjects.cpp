#include "src/cli/inspect_subjects.hpp"

#include "src/cli/local_gpu.hpp"
#include "tuner/jit/compiler.hpp"

namespace vectune {

CodeTarget asked_target(const InspectFlags& flags) {
  if (!flags.arch) return {};
  std::string digits = lowercase(*flags.arch);
  if (digits.starts_with("sm")) digits.erase(0, 2);
  std::erase_if(digits, [](char c) { return c == '_' || c == '.'; });
  const std::size_t end = digits.size() - (digits.ends_with('a') || digits.ends_with('f') ? 1 : 0);
  const std::int64_t arch = parse_integer(digits.substr(0, end)).value_or(0);
  if (arch < 10 || arch > 999)
    throw bad_input("--arch takes such as sm_80 or sm_90a, not " + quote(*flags.arch));
  return {static_cast<int>(arch), digits.substr(end)};
}

int local_arch() { return local_gpu().value_or(GpuModel()).arch; }

CodeTarget choose_target(const InspectFlags& flags, int tuned_on, const CompilerFlags& compiler) {
  if (flags.arch) return asked_target(flags);
  if (tuned_on != 0 && tuned_on != compiler.arch) return {tuned_on};
  if (compiler.arch != 0) return {compiler.arch, compiler.arch_suffix};
  const int local = local_arch();
  return {local != 0 ? local : usual_arch};
}

std::vector<Inspection> inspect_subjects(const CommonFlags& common, const InspectFlags& flags) {
  if (flags.block > 1024) throw bad_input("--block is at most 1024");
  const std::optional<std::string>& file = flags.job.file;
  if (!file || file->ends_with(".toml")) {
    if (flags.block != 0) throw bad_input("--block is for a file's kernels. A config has its own");
    return inspect_job(common, flags);
  }
  if (flags.config || flags.gpu || flags.n || flags.job.dtype || !flags.job.op.empty())
    throw bad_input("--config, --gpu, -n, --dtype and the op's flags are for a job, not for " +
                    quote(*file));
  return inspect_file(*file, flags);
}

}  // namespace vectune
