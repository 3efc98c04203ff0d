#pragma once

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
  Arrays(const Gpu& gpu, std::uint64_t n, int element_bytes);

  /// The device memory that such arrays take.
  static std::uint64_t footprint(std::uint64_t n, int element_bytes);

  const Operands& operands() const { return operands_; }

 private:
  std::vector<Handle> memory_;
  Operands operands_;
};

/// A kernel that is loaded, with its launch for any size.
struct Contender {
  Kernel kernel;
  Shape shape{};
  bool dependent = false;
  unsigned shared_bytes = 0;
  unsigned blocks_per_wave = 0;
  int element_bytes = 0;

  void enqueue(const Gpu& gpu, const Operands& operands) const;
};

}  // namespace vectune
