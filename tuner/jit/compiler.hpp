#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tuner/jit/cache.hpp"
#include "tuner/process/child.hpp"

namespace vectune {

inline constexpr const char* compiler_role = "compile";

struct Built {
  ModulePtr module;  ///< Null if it did not compile.
  std::string error;
  bool timed_out = false;
};

/// Compiles kernels in batches, in a child process per core, and only once each.
class Compiler {
 public:
  /// `cuda_version` is the driver's. Throws if no NVRTC suits it and the architecture.
  Compiler(int arch, int cuda_version, const std::filesystem::path& cache_folder);

  /// "NVRTC 13.0"
  const std::string& name() const { return name_; }

  /// Builds each definition as if it stood alone after `preamble`. Answers in the order asked.
  std::vector<Built> build(const std::string& preamble,
                           const std::vector<std::string>& definitions);

 private:
  struct Source {
    std::string key;
    const std::string* definition;
  };
  using Batch = std::vector<Source>;

  struct Worker {
    std::unique_ptr<Child> child;
    Batch batch;  ///< Empty while it is idle.
    Clock::time_point deadline;
  };

  void compile(const std::string& preamble, std::vector<Batch> queue);
  void collect_one(std::vector<Batch>& queue);

  int arch_;
  int cuda_version_;
  std::string name_;
  CubinCache cache_;
  std::map<std::string, Built> failures_;
  std::vector<Worker> workers_;
};

/// The main function of a child in `compiler_role`.
int serve_compiles();

}  // namespace vectune
