#include "tuner/families/own/copies.hpp"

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
std::string portable_text(const UserSource& source, const std::vector<Macro>& macros) {
  std::string text;
  std::istringstream lines(source.device_text);
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.starts_with("#line ") || (line.empty() && text.ends_with("\n\n"))) continue;
    // NVRTC expands a macro in this pragma, and nvcc does not.
    const bool unrolls = trim(line).starts_with("#pragma unroll");
    const std::vector<std::string> words = words_in(line);
    for (const auto& [name, value] : macros) {
      if (unrolls && contains(words, name)) line.replace(line.rfind(name), name.size(), value);
    }
    text += line + '\n';
  }
  for (std::size_t at = 0; (at = text.find("\"C\"", at)) != std::string::npos; ++at) {
    if (trim(std::string_view(text).substr(0, at)).ends_with("extern")) text.insert(at + 2, "++");
  }
  return std::string(trim(text)) + '\n';
}

}  // namespace

/// The macros of the file that includes the export are put aside meanwhile.
std::string Copies::namespace_of(const Copy& copy, const std::string& name) const {
  const UserSource& source = call_.source;
  std::string before;
  std::string after;
  for (const std::string& macro : copy.macros) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", macro);
    // The toolkit's own, such as `__device__`, are defined by a source only where they are missing.
    if (!macro.starts_with("__") || copy.definitions.find(macro) != std::string::npos)
      before += fmt::format("#undef {}\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  std::string usings;
  for (const std::string& function : split(often_overloaded, ' ')) {
    if (source.identifiers.contains(function)) usings += fmt::format("using ::{};\n", function);
  }
  std::string kernels;
  for (std::size_t i = 0; i < copy.kernels.size(); ++i) {
    kernels +=
        fmt::format("inline auto vectune_kernel{}() {{ return &{}; }}\n", i + 1, copy.kernels[i]);
  }
  for (std::size_t i = 0; i < copy.constants.size(); ++i) {
    kernels += fmt::format(
        "inline cudaError_t vectune_constant{}(void** vectune_address) {{\n  return "
        "cudaGetSymbolAddress(vectune_address, {});\n}}\n",
        i + 1, copy.constants[i]);
  }
  return fmt::format("namespace {0} {{\n{1}{2}{3}\n{4}\n{5}{6}}}  // namespace {0}\n\n", name,
                     usings, before, copy.definitions, portable_text(source, copy.settings),
                     kernels, after);
}

std::size_t Copies::copy_for(const Config& config, Dtype dtype) {
  Copy copy{.macros = call_.source.macros, .settings = macros_of(own_, config, dtype)};
  // What a source hides from NVRTC was not tuned, and may need the headers that were left out.
  std::vector<Macro> as_tuned;
  if (call_.source.identifiers.contains("__CUDACC_RTC__")) as_tuned = {{"__CUDACC_RTC__", "1"}};
  for (const auto& macros : {as_tuned, own_.flags.macros, copy.settings}) {
    for (const Macro& macro : macros) {
      const std::string name = macro.name.substr(0, macro.name.find('('));
      if (copy.definitions.find("#define " + name + ' ') != std::string::npos)
        copy.definitions += fmt::format("#undef {}\n", name);
      copy.definitions += fmt::format("#define {} {}\n", macro.name, macro.value);
      copy.macros.insert(name);
    }
  }
  return add_once(copies_, copy, &Copy::definitions);
}

std::string Copies::kernel(std::size_t launch, const Config& config, Dtype dtype) {
  const std::size_t place = copy_for(config, dtype);
  return fmt::format(
      "source{}::vectune_kernel{}()", place + 1,
      add_once(copies_[place].kernels, kernel_name(call_.launches[launch], config, dtype)) + 1);
}

std::string Copies::constant(const std::string& name, const Config& config, Dtype dtype) {
  const std::size_t place = copy_for(config, dtype);
  return fmt::format("source{}::vectune_constant{}", place + 1,
                     add_once(copies_[place].constants, name) + 1);
}

std::string Copies::includes() const { return call_.source.includes; }

std::string Copies::text() const {
  std::string text;
  for (std::size_t i = 0; i < copies_.size(); ++i)
    text += namespace_of(copies_[i], fmt::format("source{}", i + 1));
  return text;
}

}  // namespace vectune
