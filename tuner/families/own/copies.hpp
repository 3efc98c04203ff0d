#pragma once

#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// The user's code as a header holds it: a namespace for each set of macros.
class Copies {
 public:
  Copies(const OwnKernel& own, const OwnCall& call) : own_(own), call_(call) {}

  /// C++ for a pointer to the kernel of one of the call's launches, from a namespace beside theirs.
  /// It is null, with the CUDA error left pending, if the kernel cannot be loaded.
  std::string kernel(std::size_t launch, const Config& config, Dtype dtype);
  /// C++ for a `cudaError_t (*)(void** address)`, which finds the config's copy of a constant on
  /// the current device.
  std::string constant(const std::string& name, const Config& config, Dtype dtype);

  /// To stand at file scope, before `text`.
  std::string includes() const;
  std::string text() const;

 private:
  struct Copy {
    std::string definitions;
    std::set<std::string> macros;
    std::vector<Macro> settings;
    std::vector<std::string> kernels;
    std::vector<std::string> constants;
  };

  std::size_t copy_for(const Config& config, Dtype dtype);
  std::string namespace_of(const Copy& copy, const std::string& name) const;

  const OwnKernel& own_;
  const OwnCall& call_;
  std::vector<Copy> copies_;
};

}  // namespace vectune
