#pragma once

constexpr int radius = 3;

// The binomial filter of seven taps. `at(k)` gives the value k places from the centre.
template <class At>
__device__ float smoothed(At at) {
  return (20 * at(0) + 15 * (at(-1) + at(1)) + 6 * (at(-2) + at(2)) + (at(-3) + at(3))) / 64;
}
