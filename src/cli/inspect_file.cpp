// The kernels of a source or a built file.

#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/inspect_subjects.hpp"
#include "tuner/inspect/built_file.hpp"
#include "tuner/jit/compiler.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

constexpr int usual_block = 256;

std::vector<Inspection> of_a_file(const std::vector<KernelCode>& kernels,
                                  const InspectFlags& flags) {
  return mapped(kernels, [&](const KernelCode& code) -> Inspection {
    const int bound = code.resources ? code.resources->max_block : 0;
    const int known = flags.block != 0 ? flags.block : bound;
    return {
        .code = code, .block = known != 0 ? known : usual_block, .block_is_assumed = known == 0};
  });
}

std::vector<std::string> kernels_to_compile(const UserSource& source, const InspectFlags& flags) {
  const std::string wanted = flags.job.kernel.value_or("");
  const std::size_t bracket = std::min(wanted.find('<'), wanted.size());
  std::vector<std::string> names;
  std::vector<std::string> templates;
  std::set<std::string> overloaded;
  for (const KernelDeclaration& each : source.kernels) {
    if (!wanted.empty() && !is_called(each.name, trim(wanted.substr(0, bracket)))) continue;
    if (find_declaration(source, each.name) == nullptr) {
      overloaded.insert(each.name);
    } else if (each.template_parameters.empty() || bracket < wanted.size()) {
      names.push_back(each.name + wanted.substr(bracket));
    } else {
      templates.push_back(
          fmt::format("--kernel '{}<{}>'", each.name, join(each.template_parameters, ", ")));
    }
  }
  for (const std::string& name : overloaded) {
    const std::string why = name + " is overloaded, and so cannot be named. Inspect the built file";
    if (names.empty()) throw bad_input(why);
    warn(why);
  }
  const std::string advice =
      "a template is compiled only with its arguments filled in: " + join(templates, ", ");
  if (names.empty() && !templates.empty()) throw bad_input(advice);
  if (!templates.empty()) warn(advice);
  if (names.empty() && wanted.empty())
    throw bad_input(*flags.job.file + " has no __global__ function");
  if (names.empty()) names.push_back(wanted);
  for (const std::string& name : names) require_kernel(source, name);
  return names;
}

std::vector<Inspection> of_source(const std::string& path, const InspectFlags& flags) {
  const CompilerFlags compiler = parse_flags(flags.job.compiler_flags.value_or(""), ".");
  const UserSource source = load_source(path, compiler, files_that_nvcc_reads);
  const auto tree = std::make_shared<SourceTree>(copied_tree(path, source.files, compiler, {}, {}));
  const CompileUnit unit =
      compile_unit(source, compiler, {}, kernels_to_compile(source, flags), tree);
  const CodeTarget target = choose_target(flags, 0, compiler);
  if (const std::string misfit = Compiler(target.arch, any_cuda_version, {}).nvcc_misfit();
      !misfit.empty()) {
    warn(nvrtc_warning(misfit, path));
    return of_a_file(code_of(unit, target), flags);
  }
  try {
    return of_a_file(code_of(unit, target), flags);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::bad_input || !source.objection.empty()) throw;
    const std::vector<KernelCode> kernels = code_of(unit.for_nvrtc(), target);
    warn(nvrtc_warning(fmt::format("with nvcc {}", error.what()), path));
    return of_a_file(kernels, flags);
  }
}

std::vector<Inspection> of_built(const std::string& path, const InspectFlags& flags) {
  if (flags.job.compiler_flags || flags.against)
    throw bad_input(quote(path) + " is compiled already. --flags and --against are for source");
  return of_a_file(code_in(path, {flags.job.kernel, asked_target(flags), local_arch()}), flags);
}

}  // namespace

std::vector<Inspection> inspect_file(const std::string& path, const InspectFlags& flags) {
  return is_cuda_source(path) ? of_source(path, flags) : of_built(path, flags);
}

}  // namespace vectune
