#include "tuner/worker/arrays.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

namespace vectune {
namespace {

constexpr std::uint64_t guard_bytes = guard_elements * sizeof(double);
// Sizes up to this share their arrays.
constexpr std::uint64_t smallest_pooled_bytes = 32 << 20;
// Far slower than any GPU that vectune supports wipes its memory.
constexpr std::uint64_t wiped_bytes_per_us = 100'000;

std::uint64_t total(const std::vector<std::uint64_t>& bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0});
}

std::uint64_t stride_of(std::uint64_t bytes) { return (bytes / guard_bytes + 3) * guard_bytes; }

}  // namespace

Call Call::with_scratch(const std::vector<std::uint64_t>& elements) const {
  Call call = *this;
  auto view = call.views.end() - std::ssize(elements);
  for (const std::uint64_t used : elements) {
    view->unused = std::max(view->elements - static_cast<long long>(used), 0LL);
    view->elements -= view->unused;
    ++view;
  }
  return call;
}

std::vector<std::uint64_t> bytes_of_copies(const std::vector<std::uint64_t>& bytes, int copies) {
  return mapped(bytes, [&](std::uint64_t size) { return (copies - 1) * stride_of(size) + size; });
}

Allocation::Allocation(const Gpu& gpu, const std::vector<std::uint64_t>& bytes) : bytes_(bytes) {
  for (const std::uint64_t size : bytes) memory_.push_back(gpu.allocate(size + 2 * guard_bytes));
}

bool Allocation::holds(const std::vector<std::uint64_t>& bytes) const {
  return bytes.size() <= bytes_.size() &&
         std::equal(bytes.begin(), bytes.end(), bytes_.begin(), std::less_equal<>());
}

void* Allocation::start(std::size_t array, std::uint64_t bytes, int copy) const {
  return static_cast<char*>(memory_[array].get()) + guard_bytes + copy * stride_of(bytes);
}

Call Allocation::call(const std::vector<CheckCase>& cases, std::size_t index, int copy) const {
  const std::vector<std::uint64_t> bytes = cases[index].array_bytes();
  Call call{index, copy, {}, cases[index].arrays};
  for (std::size_t i = 0; i < call.views.size(); ++i) {
    call.arrays.push_back(start(cases[index].places[i], bytes[i], copy));
    call.views[i].start = start(i, bytes[i], copy);
  }
  return call;
}

void ArrayPool::reserve(const std::vector<std::uint64_t>& needed) {
  // After a size of which few sets fit, a smaller one gets its full number again.
  if (sets_.size() == most_sets_ ? sets_.front().holds(needed) : !sets_.empty() && needed == bytes_)
    return;
  const std::uint64_t freed = total(bytes_) * sets_.size();
  const auto wiped =
      std::chrono::steady_clock::now() + std::chrono::microseconds(freed / wiped_bytes_per_us);
  sets_.clear();

  const std::uint64_t room = gpu_.free_bytes() / 10 * 9;
  bytes_ = needed;
  for (std::uint64_t& size : bytes_) size = std::max(size, smallest_pooled_bytes);
  if (total(bytes_) * most_sets_ > room) bytes_ = needed;
  const std::uint64_t count = std::clamp<std::uint64_t>(room / total(bytes_), 1, most_sets_);
  try {
    while (sets_.size() < count) sets_.emplace_back(gpu_, bytes_);
  } catch (const CudaError& error) {
    if (error.cause() != CudaError::Cause::out_of_memory || sets_.empty()) throw;
  }
  std::this_thread::sleep_until(wiped);
}

}  // namespace vectune
