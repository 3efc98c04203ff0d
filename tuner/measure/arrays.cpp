#include "tuner/measure/arrays.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "tuner/measure/checker.hpp"
#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t guard_bytes = guard_elements * sizeof(double);
// Sizes up to this share their arrays.
constexpr std::uint64_t smallest_pooled_bytes = 32 << 20;
// Far slower than any GPU that vectune supports wipes its memory.
constexpr std::uint64_t wiped_bytes_per_us = 100'000;

}  // namespace

Arrays::Arrays(const Gpu& gpu, std::uint64_t bytes_each) {
  for (Handle& array : memory_) array = gpu.allocate(bytes_each + 2 * guard_bytes);
}

Operands Arrays::operands(std::uint64_t n) const {
  const auto start = [&](int i) { return static_cast<char*>(memory_[i].get()) + guard_bytes; };
  return {start(0), start(1), start(2), n};
}

void ArrayPool::reserve(std::uint64_t bytes_each) {
  // After a size of which few sets fit, a smaller one gets its full number again.
  if (sets_.size() == allocations_per_heat ? bytes_each <= bytes_each_
                                           : !sets_.empty() && bytes_each == bytes_each_)
    return;
  const std::uint64_t freed = 3 * bytes_each_ * sets_.size();
  const auto wiped =
      std::chrono::steady_clock::now() + std::chrono::microseconds(freed / wiped_bytes_per_us);
  sets_.clear();

  const std::uint64_t room = gpu_.free_bytes() / 10 * 9 / 3;
  bytes_each_ = std::max(bytes_each, std::min(smallest_pooled_bytes, room / allocations_per_heat));
  const std::uint64_t count =
      std::clamp<std::uint64_t>(room / bytes_each_, 1, allocations_per_heat);
  try {
    while (sets_.size() < count) sets_.emplace_back(gpu_, bytes_each_);
  } catch (const CudaError& error) {
    if (error.cause() != CudaError::Cause::out_of_memory || sets_.empty()) throw;
  }
  std::this_thread::sleep_until(wiped);
}

void LoadedKernel::enqueue(const Gpu& gpu, const Operands& operands) const {
  const unsigned grid = grid_blocks(shape, operands.n * element_bytes, blocks_per_wave);
  gpu.launch({kernel, grid, shape.block, shared_bytes, dependent}, operands.a, operands.b,
             operands.c, operands.n);
}

}  // namespace vectune
