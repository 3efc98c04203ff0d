#pragma once

#include "probe_types.cuh"

// The usual size of an array's results, from a gauge's counts. Cancellation leaves a result near
// zero with an error in proportion to this, and so it is the floor of the tolerance. Host code.

// Of the binades from `first` to before `end`.
inline double count_in(const Word* bins, int first, int end) {
  Word count = 0;
  for (int k = first; k < end && k < binades - 1; ++k) count += bins[k];
  return static_cast<double>(count);
}

inline int occupied_from(const Word* bins, int first) {
  return static_cast<int>(
      std::count_if(bins + first, bins + binades - 1, [](Word n) { return n > 0; }));
}

// The first binade above the smallest results that have a scale of their own, as scores have
// beside a mask. A gap above them shows that: what cancellation leaves doubles with each binade.
// A few below results of many sizes are rather the rounding noise of true zeros.
inline int end_of_smallest(const Word* bins) {
  const double all = count_in(bins, 1, binades);
  double below = 0;
  for (int k = 1; k < binades - 1; ++k) {
    if (bins[k] == 0) continue;
    below += static_cast<double>(bins[k]);
    const int gap = std::max(4, static_cast<int>(std::ceil(20 / below)));
    if (count_in(bins, k + 1, k + 1 + gap) > below / 256) continue;
    const int end = std::min(k + 1 + gap, binades - 1);
    if (below >= all / 16 || occupied_from(bins, end) <= 4) return end;
  }
  return binades - 1;
}

// About the root mean square of those, less any that are over 16 times their upper quartile.
inline double floor_of(const Word* bins) {
  const int end = end_of_smallest(bins);
  const double smallest = count_in(bins, 1, end);
  if (smallest == 0) return 0;
  int quartile = 1;
  for (double seen = 0; (seen += static_cast<double>(bins[quartile])) < 0.75 * smallest;)
    ++quartile;
  const int last = std::min(quartile + 4, end - 1);
  double squares = 0;
  for (int k = 1; k <= last; ++k)
    squares += std::ldexp(static_cast<double>(bins[k]), 2 * (k - last));
  constexpr double rms_in_binade = 1.47;
  const double rms =
      std::ldexp(rms_in_binade * std::sqrt(squares / count_in(bins, 0, last + 1)), last - 1023);
  // Zeros beside a mask give no scale at all.
  return bins[0] > 0 && occupied_from(bins, 1) <= 2 ? std::min(rms, 1.0) : rms;
}
