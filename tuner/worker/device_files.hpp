#pragma once

#include <map>

#include "tuner/worker/filler.hpp"

namespace vectune {

/// The data files of the current problem, on the GPU.
class DeviceFiles {
 public:
  explicit DeviceFiles(const Gpu& gpu) : gpu_(gpu) {}

  /// Gives the case's arrays their `source` and `expected`. Throws bad input if a file has changed.
  void attach(CheckCase& timed);

 private:
  const Gpu& gpu_;
  std::map<std::pair<std::string, Dtype>, Handle> loaded_;  // By fingerprint.
};

}  // namespace vectune
