#pragma once

#include "tuner/op/op.hpp"

namespace vectune {

/// One kernel launch. Every step of every op takes one argument, an `Arrays<Op>`.
struct Step {
  std::string function;  ///< The template's device function, and the file that holds it.
  std::string file;
  Shape shape{};
  int vec_bytes = 16;
  int unroll = 1;
  int prefetch_kib = 0;
  /// Of the first three inputs, then of the others.
  std::array<std::string, 4> loads = {"default", "default", "default", "default"};
  std::string store = "default";
  std::string dependent = "off";
  bool backward = false;
  int least_cuda = 0;  ///< An older compiler would split its accesses. 1209 for 12.9.

  /// Below this architecture it runs as the plain kernel. 0 if there is none.
  int least_arch() const { return function == "bulk" ? 90 : function == "async" ? 80 : 0; }
  /// Whether it is launched so that it may start before the kernel ahead of it ends.
  bool is_dependent() const { return dependent != "off"; }
};

/// A step with the config's settings, and one that is not tuned, with 16 bytes a thread.
Step tuned_step(const Config& config, const std::string& function, const std::string& file);
Step fixed_step(const std::string& function, const std::string& file, unsigned block);

/// "Bf16", the templates' struct for a dtype.
inline std::string type_struct(Dtype dtype) { return capitalized(name_of(dtype)); }

/// The templates' name for a value of `load` or `store`.
std::string hint_of(const std::string& value);

/// A member of the templates' `Config`: its name, and its value in C++.
using Constant = std::pair<std::string, std::string>;

/// All that kernels and launches read.
std::vector<Constant> constants_of(const Step& step);

/// As members of a struct.
std::string declarations(const std::vector<Constant>& constants);
std::string shape_member(const Shape& shape);

/// An `extern "C"` kernel that takes an `Arrays` of the struct `op` as `v`.
std::string entry_point(std::string_view name, std::string_view op, std::string_view config,
                        std::string_view body);

/// The dynamic shared memory that a block gets on an architecture.
unsigned shared_bytes_on(const Shape& shape, int arch);
unsigned shared_bytes_on(const PlannedLaunch& launch, int arch);

}  // namespace vectune
