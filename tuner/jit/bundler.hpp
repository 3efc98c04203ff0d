#pragma once

#include "tuner/jit/compiler.hpp"

namespace vectune {

/// Most of nvcc's time goes to headers. So units that differ only in the kernels that they
/// instantiate are built together, in a bundle for each core.
class Bundler {
 public:
  /// As `Compiler::build_each`. If a bundle of several fails, its units come back untried.
  std::vector<Built> build(Compiler& compiler, const std::vector<CompileUnit>& units,
                           std::optional<Clock::time_point> deadline);

 private:
  // The next size would bundle them otherwise, and so miss the compiler's cache.
  std::map<std::string, Built> built_;
};

}  // namespace vectune
