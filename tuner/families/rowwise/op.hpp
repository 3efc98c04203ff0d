#pragma once

#include "tuner/families/rowwise/anatomy.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// An expression that the kernels of templates/rowwise/ compute: one on rows x cols, or a flat one
/// with several dtypes, which they take for a single row.
class RowOp : public Op {
 public:
  RowOp(Description description, const Templates& all)
      : Op(std::move(description), all), anatomy(formula) {}

  void require_dtype(Dtype dtype) const override;
  void require_shape(const Extents& shape) const override;
  std::vector<std::string> warnings() const override;
  bool learns_from(const Op& other) const override;

  Plan plan(const Problem& problem, const Config& config, int sm_count) const override;
  std::string preamble(Dtype dtype) const override;
  std::string source_fingerprint(Dtype dtype) const override;
  Check check(Dtype dtype) const override;

  std::string header(const std::vector<Function>& functions, const Warn&) const override;
  std::string torch_module(const std::vector<Function>& functions, const std::string& called,
                           const Warn&) const override;
  std::string bare_kernel(const Dispatch& dispatch, const std::string& called) const override;

  const Anatomy anatomy;

 private:
  SpaceDefinition space_definition() const override;
};

}  // namespace vectune
