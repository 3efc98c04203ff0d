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
  std::string load = "default";
  std::string store = "default";
  std::string dependent = "off";

  /// Whether it is launched so that it may start before the kernel ahead of it ends.
  bool is_dependent() const { return dependent != "off"; }
};

/// A step with the config's settings, and one that is not tuned, with 16 bytes a thread.
Step tuned_step(const Config& config, const std::string& function, const std::string& file);
Step fixed_step(const std::string& function, const std::string& file, unsigned block);

/// "Bf16", the templates' struct for a dtype.
inline std::string type_struct(Dtype dtype) { return capitalized(name_of(dtype)); }

/// A struct of the step's compile-time constants, with a `run` that calls its function.
/// `extra_members` goes into it as it is.
std::string step_struct(const Step& step, std::string_view name,
                        std::string_view extra_members = {});

/// An `extern "C"` kernel that takes an `Arrays` of the struct `op`, and runs the struct `step`.
std::string entry_point(std::string_view name, std::string_view op, std::string_view step);

/// The dynamic shared memory that a block gets on an architecture.
unsigned shared_bytes_on(const Shape& shape, int arch);

}  // namespace vectune
