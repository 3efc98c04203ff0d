#pragma once

// The data of a user's arrays, as a self-test's source.

#include "tuner/op/op.hpp"

namespace vectune {

class TestData {
 public:
  /// Statements that give `array`, the C++ name of a test's array, what the job says of the
  /// operand. Throws bad input if the data files are too large to embed.
  std::string statements(const Op& op, const Operand& operand, const Workload& workload,
                         const std::string& array);

  /// Of the data that those refer to.
  const std::string& definitions() const { return definitions_; }

 private:
  std::string embed(const DataFile& file, Dtype dtype);

  std::vector<std::string> names_;
  std::string definitions_;
  std::uint64_t bytes_ = 0;
};

}  // namespace vectune
