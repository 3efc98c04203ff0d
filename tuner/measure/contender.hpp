#pragma once

#include <functional>

#include "tuner/measure/arrays.hpp"
#include "tuner/measure/messages.hpp"

namespace vectune {

/// A config that is loaded.
struct Contender {
  std::function<void(const Operands&)> enqueue;
  int blocks_per_sm = 0;  ///< Of its main kernel, or 0 if an SM cannot hold one block of each.
};

/// With its launches for any size.
Contender built_in_contender(const Gpu& gpu, void* module, const Enrolment& enrolment);
/// For the one problem that its launch was worked out for.
Contender fixed_contender(const Gpu& gpu, void* module, const Enrolment& enrolment);

}  // namespace vectune
