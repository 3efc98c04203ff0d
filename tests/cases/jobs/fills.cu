#include <cuda_fp16.h>

// Sets a bit of `passed` for each array that holds what fills.toml asks for. It takes one thread.
constexpr int n = 300;
__constant__ float weights[n];

__global__ void survey(const unsigned short* order, const double* iota, const signed char* ones,
                       const float* zeros, const long long* small, const __half* unit,
                       const bool* flags, const int* listed, int* passed) {
  bool seen[n + 1] = {};
  int distinct = 0, rises = 0, set = 0, spoilt = 0;
  long long least = small[0], most = small[0];
  float low = unit[0], high = unit[0];
  for (int i = 0; i < n; ++i) {
    distinct += order[i] < n && !seen[order[i]];
    seen[min(order[i], n)] = true;
    rises += i > 0 && order[i] > order[i - 1];
    set += reinterpret_cast<const unsigned char*>(flags)[i];
    least = min(least, small[i]);
    most = max(most, small[i]);
    low = fminf(low, unit[i]);
    high = fmaxf(high, unit[i]);
    spoilt |= (iota[i] != i) | (ones[i] != 1) << 1 | (zeros[i] != 0) << 2 |
              (listed[i] != 7 * i - 5) << 3 | (weights[i] != 7 * i - 5) << 4;
  }
  const auto is_about_half = [](int count) { return n / 3 < count && count < 2 * n / 3; };
  *passed = (spoilt ^ 31) | (distinct == n && is_about_half(rises)) << 5 |
            (least == -3 && most == 2) << 6 |
            (0.01f <= low && low < 0.1f && 0.9f < high && high < 1) << 7 | is_about_half(set) << 8;
#ifdef TRAPS  // Timed calls are not checked.
  if (*passed != 511) __trap();
#endif
}
