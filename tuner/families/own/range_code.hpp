#pragma once

#include "tuner/codegen/dispatch.hpp"
#include "tuner/families/own/kernel.hpp"

namespace vectune {

/// What the job says of one range of an export, as code in the axes, `sms`, `arch` and `model`.
class RangeCode {
 public:
  RangeCode(const OwnKernel& own, const Dispatch::Range& range, const Workload& workload,
            Language language);

  std::string quantity(const std::string& text) const { return quantities_.code(text, language_); }
  /// With commas between them.
  std::string quantities(const std::vector<std::string>& texts) const;

  /// The range's own conditions, and the job's constraints that name an axis or `arch`. Empty for
  /// none.
  std::string condition() const;

 private:
  const OwnKernel& own_;
  const Dispatch::Range& range_;
  Quantities quantities_;
  Language language_;
};

}  // namespace vectune
