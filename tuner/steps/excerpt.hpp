#pragma once

#include "tuner/steps/fold.hpp"
#include "tuner/steps/stepped_op.hpp"

namespace vectune {

/// The part of the templates that some ops and steps use, with a struct for each of those.
/// Templates that the user has edited are kept whole.
class Excerpt {
 public:
  enum class Form {
    library,  ///< Each step's struct has a `run`, which falls back on an older target.
    header,   ///< The same, after cuda_fp16.h and for nvcc.
    /// For one op, from sm_75. The caller keeps a step from targets below its `least_arch`. If it
    /// can, it makes neither the op nor the step a template's parameter.
    flat,
    bare,  ///< The same, and `Arrays` may lack the fields that the op has no use for.
  };

  Excerpt(const Templates& templates, Form form) : templates_(templates), form_(form) {}

  void add(const SteppedOp& op, Dtype dtype, const std::string& name);
  void add(const Step& step, const std::string& name);
  /// The steps get no structs of their own, but the template `Row` of config_table.hpp.
  void add_rows(const std::vector<Step>& steps);
  void add_file(const std::string& file) { files_.push_back(file); }

  /// The templates and the structs, then `code`, of which `entries` names what must stay.
  std::string text(const std::string& code, const Words& entries) const;

 private:
  struct NamedStep {
    Step step;
    std::string name;
  };

  bool is_flat() const { return form_ == Form::flat || form_ == Form::bare; }
  bool is_edited() const;
  Facts facts() const;
  Lines library() const;
  std::string step_structs(const std::string& users) const;

  const Templates& templates_;
  Form form_;
  bool has_rows_ = false;
  std::vector<std::pair<const SteppedOp*, Dtype>> ops_;
  std::vector<NamedStep> steps_;
  std::vector<std::string> op_files_;
  std::vector<std::string> files_;
  std::string op_structs_;
  Words op_names_;
};

}  // namespace vectune
