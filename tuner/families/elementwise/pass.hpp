#pragma once

#include "tuner/steps/stepped_op.hpp"

namespace vectune {

/// An op that the kernels of templates/elementwise/ compute in one pass over its arrays.
class PassOp : public SteppedOp {
 public:
  using SteppedOp::SteppedOp;

  std::vector<std::string> kernel_files() const override {
    return {"plain.cuh", "async.cuh", "bulk.cuh", "skewed.cuh"};
  }
  std::vector<std::string> specimens() const override;
  std::vector<Step> steps(const Config& config) const override;
  std::optional<Step> view_step(const Config& config) const override;
  bool learns_from(const Op& other) const override { return other.key == "add"; }
};

/// The file's space, with the facts that rules and a job's constraints may name. `layout` and
/// `producers` are indices among their words.
SpaceDefinition space_with_facts(const Op& op, const std::string& file, int layout = 0,
                                 int producers = 0);

}  // namespace vectune
