#include "tuner/source/compile_unit.hpp"

#include <fmt/format.h>

#include "tuner/source/system_headers.hpp"

namespace vectune {

void CompileUnit::prepend(const std::string& code) {
  source = code + source;
  if (nvcc) nvcc->source = code + nvcc->source;
}

CompileUnit CompileUnit::for_nvrtc() const {
  CompileUnit unit = *this;
  unit.nvcc.reset();
  return unit;
}

CompileUnit CompileUnit::without_assertions() const {
  CompileUnit unit = *this;
  unit.prepend(
      "#undef NDEBUG\n#define NDEBUG\n#ifndef __CUDACC_RTC__\n#include <cassert>\n#endif\n");
  return unit;
}

std::string config_text(const UserSource& source, const std::vector<Macro>& macros) {
  std::string constants;
  for (const Macro& macro : macros) {
    if (!source.unroll_counts.contains(macro.name)) continue;
    const std::size_t place = index_in(macros, macro.value, &Macro::name);
    constants += fmt::format("constexpr int {} = {};\n", macro.name,
                             (place < macros.size() ? macros[place] : macro).value);
  }
  return constants + definitions_of(macros);
}

std::string config_includes(const UserSource& source, const std::vector<Macro>& macros,
                            const std::vector<std::string>& kernels) {
  std::string named = join(kernels, " ");
  for (const Macro& macro : macros) named += ' ' + macro.value;
  Names names = words_in(tokenize_code(named, "config"));
  std::erase_if(
      names, [&](std::string_view name) { return source.identifiers.contains(std::string(name)); });
  return prelude({}, names, {});
}

CompileUnit compile_unit(const UserSource& source, const CompilerFlags& flags,
                         const std::vector<Macro>& macros, const std::vector<std::string>& kernels,
                         const std::shared_ptr<const SourceTree>& tree) {
  const std::string before = config_includes(source, macros, kernels) + config_text(source, macros);
  std::string after = "\n";
  for (const Macro& macro : macros) after += fmt::format("#undef {}\n", macro.name);
  CompileUnit unit{.source = source.objection.empty()
                                 ? definitions_of(flags.macros) + source.includes + before +
                                       source.device_text + after
                                 : "#error " + one_line(source.objection) + '\n',
                   .options = flags.options,
                   .kernels = kernels,
                   .is_users = true};
  if (tree)
    unit.nvcc = {tree, before + tree->includes + after, flags.arch, flags.arch_suffix,
                 source.objection};
  return unit;
}

}  // namespace vectune
