#pragma once

// What a job's quantities may call.

constexpr long long cdiv(long long a, long long b) {
  return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
}
constexpr long long min(long long a, long long b) { return a < b ? a : b; }
constexpr long long max(long long a, long long b) { return a < b ? b : a; }

constexpr long long isqrt(long long x) {
  long long root = 0;
  for (long long bit = 1LL << 31; bit > 0; bit /= 2) {
    if (root + bit <= x / (root + bit)) root += bit;
  }
  return root;
}
