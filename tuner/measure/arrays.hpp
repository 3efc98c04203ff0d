#pragma once

#include <cstdint>
#include <vector>

#include "tuner/core/problem.hpp"
#include "tuner/cuda/gpu.hpp"

namespace vectune {

/// The bytes of each of the problem's arrays, and then of its workspace if it has one.
std::vector<std::uint64_t> allocation_bytes(const Problem& problem);
std::uint64_t total(const std::vector<std::uint64_t>& bytes);

/// What one call works on.
struct Operands {
  Problem problem;
  std::vector<void*> arrays;            ///< As `allocation_bytes` lists them.
  std::vector<std::uint64_t> argument;  ///< The kernels' `Arrays`, word by word.
};

Operands make_operands(const Problem& problem, const std::vector<void*>& arrays);

/// Arrays in device memory, each with room for guards on both sides.
class Arrays {
 public:
  Arrays(const Gpu& gpu, const std::vector<std::uint64_t>& bytes);

  bool holds(const std::vector<std::uint64_t>& bytes) const;
  void* start(std::size_t array) const;
  /// The start of as many as the problem needs.
  Operands operands(const Problem& problem) const;

 private:
  std::vector<std::uint64_t> bytes_;
  std::vector<Handle> memory_;
};

/// Sets of arrays that are used in turn, and kept from one problem to the next. The driver wipes
/// freed memory in the background, which slows whatever is timed meanwhile.
class ArrayPool {
 public:
  ArrayPool(const Gpu& gpu, std::size_t most_sets) : gpu_(gpu), most_sets_(most_sets) {}

  /// Makes room for arrays of these bytes. Throws an `out_of_memory` CudaError if no set fits.
  void reserve(const std::vector<std::uint64_t>& needed);
  std::size_t size() const { return sets_.size(); }
  const Arrays& next() { return sets_[turn_++ % sets_.size()]; }

 private:
  const Gpu& gpu_;
  std::size_t most_sets_;
  std::vector<Arrays> sets_;
  std::vector<std::uint64_t> bytes_;
  std::size_t turn_ = 0;
};

}  // namespace vectune
