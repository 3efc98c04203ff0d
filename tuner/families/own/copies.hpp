#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// The user's code under one set of macros, and what is taken from it.
struct Copy {
  std::string definitions;
  std::vector<Macro> settings;
  std::vector<std::string> kernels;
  std::vector<std::size_t> launches;  ///< One that each kernel serves.
  std::vector<std::string> constants;
  Dtype dtype = Dtype::f16;
  std::vector<Config> configs;
};

/// What a header needs of the user's code. Each copy gets a namespace, `sourceK`.
class Copies {
 public:
  explicit Copies(const OwnCall& call) : call_(call) {}

  /// C++ for a pointer to the kernel of one of the call's launches, from a namespace beside theirs.
  /// It is null, with the CUDA error left pending, if the kernel cannot be loaded.
  std::string kernel(std::size_t launch, const Config& config, Dtype dtype);
  /// C++ for a `cudaError_t (*)(void** address)`, which finds the config's copy of a constant on
  /// the current device.
  std::string constant(const std::string& name, const Config& config, Dtype dtype);

  const OwnCall& call() const { return call_; }
  const std::vector<Copy>& all() const { return copies_; }

 private:
  std::size_t copy_for(const Config& config, Dtype dtype);

  const OwnCall& call_;
  std::vector<Copy> copies_;
};

/// The copies, written out in one of two ways: see source_copies.hpp and compiled_copies.hpp.
struct CopiesText {
  std::string includes;  ///< To stand at file scope, before `namespaces`.
  std::string namespaces;
  std::vector<std::string> remarks;  ///< For the header's first lines.
};

}  // namespace vectune
