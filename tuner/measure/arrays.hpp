#pragma once

#include <array>
#include <cstdint>

#include "tuner/cuda/gpu.hpp"
#include "tuner/kernel/plan.hpp"

namespace vectune {

/// The arguments of one launch.
struct Operands {
  void* a = nullptr;
  void* b = nullptr;
  void* c = nullptr;
  std::uint64_t n = 0;
};

/// Three arrays in device memory, each with room for guards on both sides.
class Arrays {
 public:
  Arrays(const Gpu& gpu, std::uint64_t bytes_each);

  /// The first `n` elements of each.
  Operands operands(std::uint64_t n) const;

 private:
  std::array<Handle, 3> memory_;
};

/// Sets of arrays that are used in turn, and kept from one problem to the next. The driver wipes
/// freed memory in the background, which slows whatever is timed meanwhile.
class ArrayPool {
 public:
  explicit ArrayPool(const Gpu& gpu) : gpu_(gpu) {}

  /// Makes room for arrays of this size. Throws an `out_of_memory` CudaError if no set fits.
  void reserve(std::uint64_t bytes_each);
  std::size_t size() const { return sets_.size(); }
  const Arrays& next() { return sets_[turn_++ % sets_.size()]; }

 private:
  const Gpu& gpu_;
  std::vector<Arrays> sets_;
  std::uint64_t bytes_each_ = 0;
  std::size_t turn_ = 0;
};

/// A kernel that is loaded, with its launch for any size.
struct LoadedKernel {
  Kernel kernel;
  Shape shape{};
  bool dependent = false;
  unsigned shared_bytes = 0;
  unsigned blocks_per_wave = 0;
  int element_bytes = 0;

  void enqueue(const Gpu& gpu, const Operands& operands) const;
};

}  // namespace vectune
