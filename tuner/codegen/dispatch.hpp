#pragma once

#include <limits>

#include "tuner/core/gpu.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// For each architecture that was tuned on, what compiled the configs. Empty if that was other
/// code.
using Compilers = std::map<int, std::string>;

/// One result that NVRTC timed is enough to matter, so it prevails over nvcc.
void merge_compilers(Compilers& all, const Compilers& more);

/// Which config runs one op at which shape, and why.
struct Dispatch {
  struct Range {
    static constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();
    static constexpr int other_models = -1;  ///< As `find_model` says.

    Config config;
    Extents last;           ///< The most that it serves along each axis. Empty for no bounds.
    int model = 0;          ///< Its place in `models`, from 1, or `other_models`. 0 for any GPU.
    Extents tuned;          ///< A shape at which the config was measured, if any.
    bool is_exact = false;  ///< It serves no other shape than that.
    bool is_one_width = false;  ///< Along the last axis it serves only the extent of `last`.

    /// Of an op with one axis.
    std::uint64_t last_n() const { return last.empty() ? unbounded : last.back(); }
    /// What `conditions_of` says of the axes.
    bool covers(const Extents& shape) const;
  };

  OpPtr op;
  Workload workload;
  /// The first that covers a call serves it. An op that is not general also passes over those whose
  /// config its constraints rule out, and refuses a call that none is left for.
  std::vector<Range> ranges;
  std::vector<std::string> provenance;  ///< Lines that say where the configs came from.
  std::vector<GpuModel> models;         ///< If it picks by the current device.
  Compilers compilers;
};

/// One exported function, for one dtype.
struct Function {
  std::string name;
  /// One for each of the op's variants. One that was not asked for has the default config and no
  /// provenance.
  std::vector<Dispatch> dispatches;

  const Op& op() const { return *dispatches.front().op; }
  Dtype dtype() const { return dispatches.front().workload.dtype; }
  /// Of all its dispatches.
  std::vector<std::string> provenance() const;
};

/// "AddF16": the struct of the dispatch's arithmetic. A variant adds such as "x5".
std::string op_struct_name(const Dispatch& dispatch);

/// Statements that set `model`, with models.cuh. Empty for a dispatch of one GPU.
std::string model_lookup(const Dispatch& dispatch);

/// What must hold for the range to serve a call, in variables named `model` and as the axes. Each
/// reads the same in C++ and in Python.
std::vector<std::string> conditions_of(const Dispatch::Range& range,
                                       const std::vector<std::string>& axes);

/// "if (model == 1 && n <= 4096) ", or nothing for the last range.
std::string guard_of(const Dispatch::Range& range, std::string_view n);

}  // namespace vectune
