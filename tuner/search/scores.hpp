#pragma once

#include "tuner/search/covariance.hpp"
#include "tuner/search/ledger.hpp"

namespace vectune {

/// The ledger as data for the process, thinned to `most`: the points that work, fastest first, then
/// those that failed. Scores rise with time and have mean 0 and variance 1. Trends are zero.
std::vector<Datum> scores(const Ledger& ledger, std::size_t most);

constexpr std::size_t thinned_head(std::size_t most) { return most * 3 / 5; }

/// At most `most` of the data, in order: the first `thinned_head`, and an even spread of the rest.
template <class T>
std::vector<T> thinned(std::vector<T> data, std::size_t most) {
  if (data.size() <= most) return data;
  const std::size_t head = thinned_head(most);
  std::vector<T> kept(data.begin(), data.begin() + static_cast<std::ptrdiff_t>(head));
  for (std::size_t k = 0; k < most - head; ++k) {
    kept.push_back(data[head + k * (data.size() - head) / (most - head)]);
  }
  return kept;
}

}  // namespace vectune
