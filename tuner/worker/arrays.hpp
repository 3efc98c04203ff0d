#pragma once

#include "tuner/check/cases.hpp"
#include "tuner/cuda/gpu.hpp"

namespace vectune {

/// The memory that one call works on.
struct Call {
  std::size_t check_case = 0;  ///< Its index in the work order.
  int copy = 0;
  std::vector<void*> arrays;
  std::vector<ProbeArray> views;  ///< As the checking kernels know them.

  /// With a scratch array's guards right behind so many elements. See `Plan::scratch_elements`.
  Call with_scratch(const std::vector<std::uint64_t>& elements) const;
};

/// What so many copies of each array take, when they lie one behind the other with their guards.
std::vector<std::uint64_t> bytes_of_copies(const std::vector<std::uint64_t>& bytes, int copies);

/// Arrays in device memory, each with room for guards on both sides.
class Allocation {
 public:
  Allocation(const Gpu& gpu, const std::vector<std::uint64_t>& bytes);

  bool holds(const std::vector<std::uint64_t>& bytes) const;
  /// Of one copy of an array of so many bytes.
  void* start(std::size_t array, std::uint64_t bytes = 0, int copy = 0) const;
  Call call(const std::vector<CheckCase>& cases, std::size_t index, int copy = 0) const;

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
  void release() { sets_.clear(); }
  std::size_t size() const { return sets_.size(); }
  const Allocation& next() { return sets_[turn_++ % sets_.size()]; }

 private:
  const Gpu& gpu_;
  std::size_t most_sets_;
  std::vector<Allocation> sets_;
  std::vector<std::uint64_t> bytes_;
  std::size_t turn_ = 0;
};

}  // namespace vectune
