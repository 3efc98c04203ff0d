#pragma once

// The kernels of an export, in any format.

#include "tuner/codegen/dispatch.hpp"
#include "tuner/families/rowwise/tiling.hpp"

namespace vectune {

/// A kernel, and when it serves a call, if the arrays and the GPU suit it.
struct Turn {
  /// In variables named `model`, `rows` and `cols`. Each reads the same in C++ and in Python.
  std::vector<std::string> conditions;
  Tiling tiling;
  std::string remark;
};

/// The dispatch's configs, then general kernels, of which the last takes every call.
std::vector<Turn> turns_of(const Dispatch& dispatch);

/// The op's struct for each dispatch, behind as much of the templates as those and `code` need,
/// and then `code`.
std::string device_code(const std::vector<const Dispatch*>& dispatches,
                        const std::vector<Tiling>& tilings,
                        const std::vector<std::string>& more_files, const std::string& code);

/// The parameters of an exported function, less the stream.
struct Parameters {
  /// With `is_bare`, arrays are `void*`.
  Parameters(const Op& op, Dtype dtype, bool is_bare);

  std::vector<std::string> declared;
  std::vector<std::string> arguments;  ///< The members of the op's `Arguments`, made of those.
};

/// Lines that say what it computes, and how large its arrays are.
std::vector<std::string> summary_of(const RowOp& op);

}  // namespace vectune
