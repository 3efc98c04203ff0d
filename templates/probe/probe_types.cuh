#pragma once

// What the tuner and its checking kernels pass to each other.

enum class ProbeType : int { f16, bf16, f32, f64, i32 };

// Elements before and after each array that no kernel may touch.
constexpr long long guard_elements = 1024;

// The arrays of one check. `c` may be `a`.
struct Probe {
  void* a;
  void* b;
  void* c;
  long long n;
  ProbeType type;
  bool any_bits;  // Subnormals, infinities and NaN too. Else every value and sum is finite.
};

enum class Fault : long long { none, wrong_sum, guard_overwritten, input_changed };

// One fault that a check found, as `(index + guard_elements) * 4 + fault`: a single word, so that
// threads which report at once cannot mix their reports.
using Finding = unsigned long long;
