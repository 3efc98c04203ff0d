#pragma once

#include <optional>

#include "tuner/inspect/census.hpp"
#include "tuner/inspect/cubin.hpp"
#include "tuner/source/compile_unit.hpp"

namespace vectune {

struct Listing;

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

/// With an architecture of 0 if it names none.
CodeTarget target_of_ptx(const std::string& ptx);

/// What one module has of each kernel, short of its SASS.
std::vector<KernelCode> kernels_of(const Listing& listing);
/// Gives the module's kernels their SASS, or the reason that there is none, and their census.
void read_instructions(const std::string& cubin, std::vector<KernelCode>& kernels);

/// The unit's kernels, in order. Throws bad input if it does not compile.
std::vector<KernelCode> code_of(CompileUnit unit, const CodeTarget& target);
inline std::vector<KernelCode> code_of(const CompileUnit& unit, int arch) {
  return code_of(unit, CodeTarget{arch});
}

/// Whether `wanted` is the symbol or the name, perhaps without its namespaces or template
/// arguments.
bool is_called(const std::string& name, std::string_view wanted);

}  // namespace vectune
