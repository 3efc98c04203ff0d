#pragma once

#include "tuner/steps/step.hpp"

namespace vectune {

/// The pieces of host code in which stepped ops differ. `v` is the call's `Arrays`.
struct HostCode {
  std::vector<std::string> summary;  ///< Lines that say what it computes.
  std::string validity = "is_valid(v)";
  std::string if_empty = "cudaSuccess";  ///< Returned for n = 0. A `{}` takes the stream, if any.
  std::string torch_class;               ///< In templates/torch/runtime.py.
  bool torch_takes_length = false;       ///< The input's shape does not tell N.

  // For an op with scratch: the function that gives its bytes, a sentence, and its size in Python.
  std::string scratch_parameters;
  std::string scratch_bytes = "0";
  std::string scratch_note;
  std::string torch_scratch = "0";
};

/// An op whose kernels are templates, and whose calls are steps. That is enough to time it, and to
/// export it in every format.
class SteppedOp : public Op {
 public:
  using Op::Op;

  /// Defines `name` as its arithmetic, the `Op` of the templates, which needs
  /// `files_before_arithmetic`.
  virtual std::string arithmetic(Dtype dtype, std::string_view name) const = 0;
  std::vector<std::string> files_before_arithmetic(Dtype dtype) const;

  /// What one call launches, in order, and which of that does most of the work.
  virtual std::vector<Step> steps(const Config& config) const = 0;
  virtual std::size_t main_step(const Config&) const { return 0; }
  /// What an export launches instead on arrays that do not all start at a multiple of 32 bytes.
  /// Nothing if the config takes such arrays itself.
  virtual std::optional<Step> view_step(const Config&) const { return {}; }
  virtual HostCode host_code(Dtype dtype) const = 0;
  /// Its `Layout` in the templates.
  virtual std::string layout() const { return "separate"; }

  Plan plan(const Problem& problem, const Config& config, int sm_count) const final;
  std::string preamble(Dtype dtype) const final;
  std::string source_fingerprint(Dtype dtype) const final;
  std::string header(const std::vector<Function>& functions, const Warn& warn) const final;
  std::string torch_module(const std::vector<Function>& functions, const std::string& called,
                           const Warn&) const final;
  std::string bare_kernel(const Dispatch& dispatch, const std::string& called) const final;

 protected:
  /// What its arithmetic needs beside the dtype's file, and the files of all steps that are tuned.
  virtual std::vector<std::string> arithmetic_files() const = 0;
  virtual std::vector<std::string> kernel_files() const = 0;
  /// Complete configs that between them take every path through `steps`. The fingerprint covers
  /// their launches, so a change to this list makes results stale.
  virtual std::vector<std::string> specimens() const = 0;
};

/// Throws `std::bad_cast` for any other op.
inline const SteppedOp& stepped(const Op& op) { return dynamic_cast<const SteppedOp&>(op); }

}  // namespace vectune
