#include "tuner/families/own/unit.hpp"

#include <fmt/format.h>

#include "tuner/families/own/macros.hpp"
#include "tuner/families/own/type_questions.hpp"

namespace vectune {

std::vector<std::string> kernel_names(const OwnCall& call, const Config& config, Dtype dtype) {
  return mapped(call.launches,
                [&](const OwnLaunch& launch) { return kernel_name(launch, config, dtype); });
}

CompileUnit file_unit(const OwnKernel& own, const OwnCall& call, const std::vector<Macro>& macros,
                      const std::vector<std::string>& kernels,
                      const std::vector<std::string>& variables) {
  CompileUnit unit = compile_unit(call.source, own.flags, macros, kernels, call.tree);
  unit.variables = variables;
  unit.prepend(type_templates());
  if (unit.nvcc && own.compiler == "nvcc") unit.nvcc->why_only_nvcc = "the job asks for nvcc";
  return unit;
}

CompileUnit own_unit(const OwnKernel& own, const OwnCall& call, const Config& config, Dtype dtype) {
  CompileUnit unit = file_unit(own, call, macros_of(call, config, dtype),
                               kernel_names(call, config, dtype), variable_names(own, call, dtype));
  for (std::size_t i = 0; i < call.launches.size(); ++i) {
    const auto types =
        mapped(call.launches[i].arguments, [&](const std::string& name) -> std::string {
          const Operand& argument = own.argument(name);
          return is_null(argument) ? "void*"
                                   : argument.cpp_type(dtype) + (argument.is_array() ? "*" : "");
        });
    unit.checks += fmt::format(
        "#line 1 \"its arguments\"\n"
        "static_assert(vectune_all((decltype(vectune_parameters(&{0}))*)"
        "nullptr, (vectune_list<{1}>*)nullptr), "
        "\"{0} does not take the arguments ({1})\");\n",
        unit.kernels[i], join(types, ", "));
  }
  return unit;
}

}  // namespace vectune
