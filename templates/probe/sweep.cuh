#pragma once

#include "formats.cuh"

// How a checking kernel goes over an array, and reports.

// Adds each thread's number to the total. All of a warp must call it.
template <class Number>
__device__ inline void tally_up(Number* total, Number own) {
#ifdef __CUDA_ARCH__
  for (int apart = 16; apart > 0; apart /= 2) own += __shfl_xor_sync(~0u, own, apart);
  if (threadIdx.x % 32 == 0) atomicAdd(total, own);
#else
  *total += own;
#endif
}

template <class Visit>
__device__ inline void for_each_index(long long first, long long end, Visit visit) {
  const long long thread = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  const long long threads = static_cast<long long>(gridDim.x) * blockDim.x;
  for (long long i = first + thread; i < end; i += threads) visit(i);
}

// Each element, and each of the guards.
template <class Visit>
__device__ inline void for_each_place(const ProbeArray& array, Visit visit) {
  for_each_index(-guard_elements, array.elements + array.unused + guard_elements, visit);
}

// The first fault that one thread has seen.
struct Findings {
  Word first = 0;

  __device__ void add(long long i, Fault fault) {
    const Word found = ~static_cast<Word>((i + guard_elements) * 4 + static_cast<long long>(fault));
    if (found > first) first = found;
  }
  __device__ void report(Word* finding) const {
    if (first != 0) atomicMax(finding, first);
  }
};

// How far one thread's results are from the exact ones, where both are finite.
struct Errors {
  double squared = 0, squared_results = 0, worst = 0;

  __device__ void add(double got, double exact) {
    const double error = fabs(got - exact);
    if (!(error < 1.7e308)) return;
    squared += error * error;
    squared_results += exact * exact;
    worst = fmax(worst, error);
  }
  // All of a warp must call it.
  __device__ void report(Tally* tally) const {
    tally_up(&tally->squared_errors, squared);
    tally_up(&tally->squared_results, squared_results);
    if (worst > 0) atomicMax(&tally->worst_error, same_bits<Word>(worst));
  }
};
