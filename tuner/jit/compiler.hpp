#pragma once

#include "tuner/jit/cache.hpp"
#include "tuner/process/child.hpp"
#include "tuner/process/tools.hpp"
#include "tuner/source/compile_unit.hpp"

namespace vectune {

inline constexpr const char* compiler_role = "compile";
/// In place of the driver's version, for code that will not be loaded.
inline constexpr int any_cuda_version = 9900;

/// For code that is compiled before any GPU is known.
inline constexpr int usual_arch = 90;

struct CompileOrder;
struct Compiled;

struct Built {
  ModulePtr module;  ///< Null if it did not compile.
  std::string error;
  bool timed_out = false;
  std::vector<std::string> entries;  ///< The lowered names of a unit's kernels, then its variables.
  /// Of a user's kernels: equal for equal code. If the unit names none, of all that it has.
  std::vector<std::string> digests;

  bool was_tried() const { return module || !error.empty(); }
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
  /// `cuda_version` is the driver's. What needs NVRTC throws if none suits it and the architecture.
  Compiler(int arch, int cuda_version, const std::filesystem::path& cache_folder);

  /// Of what builds the unit: "NVRTC 13.0" or "nvcc 13.0".
  std::string name(const CompileUnit& unit = {});
  /// Why nvcc cannot serve here, so that NVRTC builds its units. Empty if it can.
  std::string nvcc_misfit() const;
  std::size_t lanes() const { return lanes_.size(); }
  /// The longest that one compile has taken.
  Clock::duration slowest() const { return slowest_; }

  /// Users' units are then built anew, once each: their keys do not cover system headers.
  void distrust_cache() { renewed_.emplace(); }

  /// Builds each definition as if it stood alone after `preamble`. Answers in the order asked.
  std::vector<Built> build(const std::string& preamble,
                           const std::vector<std::string>& definitions);

  /// Builds each unit as a program of its own. Answers in the order asked. After the deadline,
  /// those that wait for a free core are not tried.
  std::vector<Built> build_each(const std::vector<CompileUnit>& units,
                                std::optional<Clock::time_point> deadline = {});

  /// Compiles anew at each call.
  Listing listing(const CompileUnit& unit);

  /// The user's files that nvcc reads for the source. None if it cannot tell.
  std::vector<std::filesystem::path> files_of(const std::filesystem::path& source,
                                              const CompilerFlags& flags);

 private:
  struct Source {
    std::string key;
    const CompileUnit* unit;  ///< Those of one batch differ only in their source.
  };
  using Batch = std::vector<Source>;

  struct Lane {
    std::unique_ptr<Child> child;
    Batch batch;  ///< Empty while it is idle.
    Clock::time_point start;
  };

  bool is_for_nvcc(const CompileUnit& unit) const;
  std::string key_of(const std::string& preamble_key, const CompileUnit& unit);
  std::vector<Built> build(const std::string& preamble, const std::vector<CompileUnit>& units,
                           std::size_t largest_batch, std::optional<Clock::time_point> deadline);
  void compile(const std::string& preamble, std::vector<Batch> queue,
               std::optional<Clock::time_point> deadline);
  CompileOrder order_for(const CompileUnit& unit);
  static void send(Lane& lane, const CompileOrder& order);
  /// Waits for the answer. A lost child leaves only a log.
  Compiled ask(const CompileOrder& order, Clock::duration limit);
  void collect_one(std::vector<Batch>& queue);

  int arch_;
  int cuda_version_;
  std::string nvrtc_name_;
  CubinCache cache_;
  std::map<std::string, Built> failures_;
  std::optional<std::set<std::string>> renewed_;
  Clock::duration slowest_{};
  std::optional<Scratch> scratch_;  // For nvcc. It has to outlive the lanes.
  std::size_t orders_ = 0;
  std::vector<Lane> lanes_;
};

/// For code that is compiled before any GPU is known: what the flags name, if nvcc knows that.
int likely_arch(const CompilerFlags& flags);

/// What to warn of when NVRTC takes a user's file in nvcc's place.
std::string nvrtc_warning(const std::string& cause, const std::string& file);

/// A `FileLister`.
std::vector<std::filesystem::path> files_that_nvcc_reads(const std::filesystem::path& source,
                                                         const CompilerFlags& flags);

/// The main function of a child in `compiler_role`.
int serve_compiles();

}  // namespace vectune
