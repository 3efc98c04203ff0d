#pragma once

#include <filesystem>
#include <optional>

#include "tuner/inspect/census.hpp"
#include "tuner/inspect/cubin.hpp"
#include "tuner/source/compile_unit.hpp"

namespace vectune {

struct Spills {
  int stored_bytes = 0;
  int loaded_bytes = 0;
};

/// All that could be learnt of one compiled kernel.
struct KernelCode {
  std::string symbol;
  std::string name;  ///< In C++, without its parameters: "ns::scale<float, 4>".
  CodeTarget target;
  bool is_builtin = false;
  std::string debug_flag;
  bool has_trigonometry = false;       ///< Somewhere in its module.
  std::optional<Resources> resources;  ///< Nothing for PTX without ptxas.
  std::optional<Spills> spills;        ///< Only ptxas's log tells them from other local memory.
  std::string ptx;
  std::string sass;
  std::string why_no_sass;
  std::optional<Census> census;  ///< Of the SASS, or else the PTX.
};

/// The unit's kernels, in order. Throws bad input if it does not compile.
std::vector<KernelCode> code_of(CompileUnit unit, const CodeTarget& target);
inline std::vector<KernelCode> code_of(const CompileUnit& unit, int arch) {
  return code_of(unit, CodeTarget{arch});
}

/// Whether `wanted` is the symbol or the name, perhaps without its namespaces or template
/// arguments.
bool is_called(const std::string& name, std::string_view wanted);

struct CodeQuery {
  std::optional<std::string> kernel;
  CodeTarget target;       ///< Only code that its architecture runs. 0 for any.
  int preferred_arch = 0;  ///< With any, code that this runs, if there is some. Else the newest.
};

/// The kernels in PTX, a cubin, an object, a library or a program. Throws bad input rather than
/// return none.
std::vector<KernelCode> code_in(const std::filesystem::path& file, const CodeQuery& query);

}  // namespace vectune
