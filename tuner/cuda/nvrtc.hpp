#pragma once

#include <string>
#include <vector>

#include "tuner/cuda/library.hpp"

namespace vectune {

/// The file in which a log places a name that was asked for and is wrong.
inline constexpr const char* name_map_file = "__nv_name_map";

struct Compilation {
  std::string cubin;  ///< Empty if it failed.
  std::string log;
  std::vector<std::string> entries;  ///< The names asked for, lowered.
  std::string ptx;
};

struct CompileSettings {
  std::vector<std::string> options;
  std::vector<std::string> names;  ///< In C++, of kernels to instantiate and of variables.
  bool with_toolkit_headers = false;
  bool wants_ptx = false;
};

/// NVIDIA's run-time compiler. It needs no GPU.
class Nvrtc {
 public:
  /// The first copy that knows `arch` (0 for any) and has a major version of at most
  /// `newest_major`, so that the driver can load its code. Failing that, any copy, for an error to
  /// name. Throws if there is none.
  explicit Nvrtc(int newest_major, int arch = 0);

  /// 1300 for 13.0.
  int version() const { return version_; }
  std::vector<int> architectures() const;

  Compilation compile(const std::string& source, int arch,
                      const CompileSettings& settings = {}) const;

 private:
  Library library_;
  int version_ = 0;
};

}  // namespace vectune
