#pragma once

#include "tuner/jit/cache.hpp"
#include "tuner/process/child.hpp"
#include "tuner/source/user_source.hpp"

namespace vectune {

inline constexpr const char* compiler_role = "compile";
/// In place of the driver's version, for code that will not be loaded.
inline constexpr int any_cuda_version = 9900;

struct Built {
  ModulePtr module;  ///< Null if it did not compile.
  std::string error;
  bool timed_out = false;
  std::vector<std::string> entries;  ///< The lowered names of a unit's kernels, in order.
};

/// All that the compiler can tell of one unit.
struct Listing {
  std::string cubin;  ///< Empty if it did not compile.
  std::string ptx;
  std::vector<std::string> entries;
  std::string log;    ///< With the figures of `ptxas -v`.
  std::string error;  ///< As in `Built`.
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

  /// Builds each unit as a program of its own. Answers in the order asked.
  std::vector<Built> build_each(const std::vector<CompileUnit>& units);

  /// Compiles anew at each call.
  Listing listing(const CompileUnit& unit);

 private:
  struct Source {
    std::string key;
    const CompileUnit* unit;  ///< Those of one batch differ only in their source.
  };
  using Batch = std::vector<Source>;

  struct Lane {
    std::unique_ptr<Child> child;
    Batch batch;  ///< Empty while it is idle.
    Clock::time_point deadline;
  };

  std::vector<Built> build(const std::string& preamble, const std::vector<CompileUnit>& units,
                           std::size_t largest_batch);
  void compile(const std::string& preamble, std::vector<Batch> queue);
  void send(Lane& lane, const CompileUnit& unit, bool wants_ptx) const;
  void collect_one(std::vector<Batch>& queue);

  int arch_;
  int cuda_version_;
  std::string name_;
  CubinCache cache_;
  std::map<std::string, Built> failures_;
  std::vector<Lane> lanes_;
};

/// The main function of a child in `compiler_role`.
int serve_compiles();

}  // namespace vectune
