#include "tuner/search/scores.hpp"

#include <algorithm>
#include <cmath>

namespace vectune {
namespace {

void standardise(std::vector<Datum>& data) {
  const auto count = static_cast<float>(data.size());
  float mean = 0;
  for (const Datum& datum : data) mean += datum.score / count;
  float variance = 0;
  for (const Datum& datum : data) variance += (datum.score - mean) * (datum.score - mean) / count;
  variance = std::max(variance, 1e-6F);
  for (Datum& datum : data) {
    datum.score = (datum.score - mean) / std::sqrt(variance);
    datum.noise /= variance;
  }
}

}  // namespace

std::vector<Datum> scores(const Ledger& ledger, std::size_t most) {
  std::vector<const Entry*> entries = ledger.fastest();
  if (entries.empty()) return {};
  const std::size_t working = entries.size();
  const auto middle = entries.begin() + static_cast<std::ptrdiff_t>(working / 2);
  const double pooled = pooled_scatter({entries.begin(), middle + 1});

  // Beyond the knee, times are compressed: how slow a slow point is matters little, and would
  // otherwise drown the small differences among the fast ones.
  const double knee = (*middle)->centre;
  const double width = std::max({knee - entries.front()->centre, std::sqrt(pooled), 1e-4});
  const auto compress = [&](double centre) {
    const double excess = (centre - knee) / width;
    return static_cast<float>(excess > 0 ? std::log1p(excess) : excess);
  };
  // A failure counts as slow, but vaguely so: the fastest points often lie next to a device limit.
  constexpr float failure_noise = 0.1F;
  const float failure = std::max(compress(entries[working * 3 / 4]->centre), 0.1F);

  for (const Entry& entry : ledger.entries()) {
    if (entry.failed()) entries.push_back(&entry);
  }
  std::vector<Datum> data;
  for (const Entry* entry : thinned(std::move(entries), most)) {
    if (entry->failed()) {
      data.push_back({entry->point, failure, failure_noise});
      continue;
    }
    const double stretch = width + std::max(entry->centre - knee, 0.0);
    const double noise = centre_variance(*entry, pooled) / (stretch * stretch);
    data.push_back({entry->point, compress(entry->centre), static_cast<float>(noise)});
  }
  standardise(data);
  return data;
}

}  // namespace vectune
