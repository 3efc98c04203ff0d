#pragma once

#include <vector>

#include "tuner/space/space.hpp"

namespace vectune {

struct Request {
  Point point;
  int samples = 1;
};

/// Positive, finite times of one point. None means that the point failed.
struct Observation {
  Point point;
  std::vector<double> samples_us;
};

/// All that a search knows of the machine.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Times the points interleaved, as one round. Answers in the order asked. Samples beyond those
  /// asked for are used, and cost nothing.
  virtual std::vector<Observation> measure(const std::vector<Request>& requests) = 0;

  /// What samples are rounded to. 0 if they are not.
  virtual double timer_step_us() const = 0;
};

}  // namespace vectune
