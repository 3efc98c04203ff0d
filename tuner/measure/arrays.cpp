#include "tuner/measure/arrays.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <numeric>
#include <thread>

#include "tuner/measure/probing.hpp"
#include "tuner/op/work.hpp"

namespace vectune {
namespace {

constexpr std::uint64_t guard_bytes = guard_elements * sizeof(double);
// Sizes up to this share their arrays.
constexpr std::uint64_t smallest_pooled_bytes = 32 << 20;
// Far slower than any GPU that vectune supports wipes its memory.
constexpr std::uint64_t wiped_bytes_per_us = 100'000;

template <class Real>
void append_scalars(std::vector<std::uint64_t>& words, const Workload& workload) {
  std::vector<Real> scalars(Formula::max_scalars);
  for (int i = 0; i < std::ssize(scalars); ++i)
    scalars[i] = static_cast<Real>(timed_scalar(i, workload.dtype));
  const std::size_t before = words.size();
  words.resize(before + scalars.size() * sizeof(Real) / sizeof(std::uint64_t));
  std::memcpy(&words[before], scalars.data(), scalars.size() * sizeof(Real));
}

}  // namespace

std::vector<std::uint64_t> allocation_bytes(const Problem& problem) {
  std::vector<std::uint64_t> bytes;
  for (const ArrayUse& use : arrays_of(problem)) bytes.push_back(use.bytes());
  if (workspace_bytes(problem) > 0) bytes.push_back(workspace_bytes(problem));
  return bytes;
}

std::uint64_t total(const std::vector<std::uint64_t>& bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0});
}

Operands make_operands(const Problem& problem, const std::vector<void*>& arrays) {
  const std::vector<ArrayUse> uses = arrays_of(problem);
  const auto address = [&](std::size_t i) { return reinterpret_cast<std::uint64_t>(arrays[i]); };
  std::vector<std::uint64_t> words;
  for (const auto role : {&ArrayUse::read, &ArrayUse::written}) {
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (uses[i].*role) words.push_back(address(i));
    }
    if (words.empty()) words.push_back(0);
  }
  words.insert(words.end(), {problem.n, arrays.size() > uses.size() ? address(uses.size()) : 0});
  const Dtype dtype = problem.workload.dtype;
  (dtype == Dtype::f64   ? append_scalars<double>
   : dtype == Dtype::i32 ? append_scalars<int>
                         : append_scalars<float>)(words, problem.workload);
  return {problem, arrays, words};
}

Arrays::Arrays(const Gpu& gpu, const std::vector<std::uint64_t>& bytes) : bytes_(bytes) {
  for (const std::uint64_t size : bytes) memory_.push_back(gpu.allocate(size + 2 * guard_bytes));
}

bool Arrays::holds(const std::vector<std::uint64_t>& bytes) const {
  return bytes.size() <= bytes_.size() &&
         std::equal(bytes.begin(), bytes.end(), bytes_.begin(), std::less_equal<>());
}

void* Arrays::start(std::size_t array) const {
  return static_cast<char*>(memory_[array].get()) + guard_bytes;
}

Operands Arrays::operands(const Problem& problem) const {
  std::vector<void*> starts(allocation_bytes(problem).size());
  for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = start(i);
  return make_operands(problem, starts);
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
