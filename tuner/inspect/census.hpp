#pragma once

#include <map>
#include <string>

#include "tuner/inspect/assembly.hpp"

namespace vectune {

/// A way to reach global memory.
struct Access {
  enum class Kind { load, store, atomic } kind = Kind::load;
  int bytes = 0;     ///< 0 for a bulk copy, whose size is a run-time value.
  std::string hint;  ///< In PTX's words: "nc", "L1::no_allocate.L2::256B". Or "async", "generic".

  auto operator<=>(const Access&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Neighbouring bytes that a thread takes in pieces, where one access could take them all.
struct Pieces {
  int count = 0;
  int bytes = 0;  ///< Of each.
};

/// Counts of instructions in a kernel's text, however often each runs.
struct Census {
  AssemblyLanguage language = AssemblyLanguage::ptx;
  std::map<std::string, int> opcodes;  ///< Without their modifiers.
  std::map<Access, int> accesses;
  Pieces pieces;  ///< The longest run.
  int single_halves = 0;
  int paired_halves = 0;
  int f64_arithmetic = 0;
  int f32_to_f64 = 0;
  int f64_to_narrower = 0;
  int divisions = 0;  ///< Of integers, by a run-time value.
};

Census take_census(AssemblyLanguage language, std::string_view text);

/// The bytes of the widest access, or of that kind. A bulk copy counts as 16.
int widest_access(const Census& census);
int widest_access(const Census& census, Access::Kind kind);

}  // namespace vectune
