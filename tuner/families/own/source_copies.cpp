#include "tuner/families/own/source_copies.hpp"

#include <fmt/format.h>

#include <sstream>

namespace vectune {
namespace {

// Users overload these for their vector types, which in a namespace would hide the toolkit's.
constexpr std::string_view often_overloaded =
    "abs atomicAdd atomicMax atomicMin ceilf exp expf fabs fabsf floorf fma fmaf fmaxf fminf fmodf "
    "log logf make_float2 make_float3 make_float4 make_int2 make_int3 make_int4 make_uint2 "
    "make_uint3 make_uint4 max min pow powf rsqrtf sqrt sqrtf tanh tanhf";

/// The user's device code with no paths in it, and no names that another copy would share.
std::string portable_text(const UserSource& source) {
  std::string text;
  std::istringstream lines(source.device_text);
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.starts_with("#line ") || (line.empty() && text.ends_with("\n\n"))) continue;
    text += line + '\n';
  }
  for (std::size_t at = 0; (at = text.find("\"C\"", at)) != std::string::npos; ++at) {
    if (trim(std::string_view(text).substr(0, at)).ends_with("extern")) text.insert(at + 2, "++");
  }
  return std::string(trim(text)) + '\n';
}

/// The text under these definitions. The includer's macros of those names, and of `others`, are put
/// aside meanwhile.
std::string under_macros(const std::vector<Macro>& macros, std::set<std::string> others,
                         const std::string& text) {
  const auto defined = mapped(macros, &Macro::identifier);
  others.insert(defined.begin(), defined.end());
  std::string before;
  std::string after;
  for (const std::string& name : others) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", name);
    // The toolkit's own, such as `__device__`, are defined by a source only where they are missing.
    if (!name.starts_with("__") || contains(defined, name))
      before += fmt::format("#undef {}\n", name);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  for (const Macro& macro : macros)
    before += fmt::format("#define {} {}\n", macro.name, macro.value);
  return before + text + after;
}

std::string namespace_of(const OwnKernel& own, const OwnCall& call, const Copy& copy,
                         std::size_t number) {
  const UserSource& source = call.source;
  std::vector<Macro> macros = filtered(own.flags.macros, [&](const Macro& each) {
    return !contains(copy.settings, each.name, &Macro::name);
  });
  // What a source hid from NVRTC was not tuned, and may need the headers that were left out.
  if (!call.tree && source.identifiers.contains("__CUDACC_RTC__"))
    macros.push_back({"__CUDACC_RTC__", "1"});
  if (contains(macros, "NDEBUG", &Macro::name) && source.identifiers.contains("assert"))
    macros.push_back({"assert(...)", "((void)0)"});
  std::set<std::string> others = source.macros;
  for (const Macro& setting : copy.settings) others.insert(setting.name);

  std::string usings;
  for (const std::string& function : split(often_overloaded, ' ')) {
    if (source.identifiers.contains(function)) usings += fmt::format("using ::{};\n", function);
  }
  std::string code = fmt::format("{}\n{}\n", copy.definitions, portable_text(source));
  for (std::size_t i = 0; i < copy.kernels.size(); ++i)
    code +=
        fmt::format("inline auto vectune_kernel{}() {{ return &{}; }}\n", i + 1, copy.kernels[i]);
  for (std::size_t i = 0; i < copy.constants.size(); ++i) {
    code += fmt::format(
        "inline cudaError_t vectune_constant{}(void** vectune_address) {{\n"
        "  return cudaGetSymbolAddress(vectune_address, {});\n}}\n",
        i + 1, copy.constants[i]);
  }
  return fmt::format("namespace source{0} {{\n{1}{2}}}  // namespace source{0}\n\n", number, usings,
                     under_macros(macros, others, code));
}

}  // namespace

CopiesText source_copies(const OwnKernel& own, const Copies& copies) {
  const UserSource& source = copies.call().source;
  const auto for_toolkit = filtered(own.flags.macros, [&](const Macro& each) {
    return !source.identifiers.contains(each.identifier()) && each.name != "NDEBUG" &&
           !source.includes.empty();
  });
  CopiesText text{under_macros(for_toolkit, {}, source.includes)};
  for (std::size_t i = 0; i < copies.all().size(); ++i)
    text.namespaces += namespace_of(own, copies.call(), copies.all()[i], i + 1);

  std::vector<std::string> options = own.flags.options;
  if (!own.flags.arch_suffix.empty()) options.push_back(special_target(own.flags));
  if (!options.empty())
    text.remarks.push_back("Tuned with flags that a header cannot carry, so build it with them: " +
                           join(options, " "));
  if (!for_toolkit.empty()) {
    const auto flags = mapped(for_toolkit, [](const Macro& each) {
      return fmt::format("-D{}={}", each.name, each.value);
    });
    text.remarks.push_back("Include it before the toolkit's other headers, or build with " +
                           join(flags, " "));
  }
  return text;
}

}  // namespace vectune
