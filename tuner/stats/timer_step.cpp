#include "tuner/stats/timer_step.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace vectune {
namespace {

/// Coarser than any GPU's timer. Round times that merely share a factor are no lattice.
constexpr double coarsest_step_us = 4.2;
/// A finer step than this share of a span changes no estimate.
constexpr int most_ticks = 10'000;
constexpr std::ptrdiff_t readings_each_side = 64;

constexpr double tolerance_in_steps = 0.18;
constexpr double most_stray_share = 0.1;
constexpr double most_chance = 1e-3;
constexpr double no_fit = std::numeric_limits<double>::infinity();

struct Reading {
  double span_us = 0;
  double count = 0;
};

/// The commonest of the longer spans, short of the outliers. It is the likeliest to be on a tick.
double landmark_of(const std::vector<double>& sorted) {
  double landmark = 0;
  std::size_t most = 0;
  for (std::size_t i = sorted.size() / 2; i <= sorted.size() * 9 / 10; ++i) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), sorted[i]);
    const auto count = static_cast<std::size_t>(last - first);
    if (count <= most) continue;
    landmark = sorted[i];
    most = count;
  }
  return landmark;
}

/// The distinct spans around the landmark, in order. Far longer ones would magnify its error.
std::vector<Reading> readings_near(const std::vector<double>& sorted, double landmark_us) {
  std::vector<Reading> all;
  for (const double span_us : sorted) {
    if (span_us > 2.01 * landmark_us) break;
    if (all.empty() || all.back().span_us != span_us) all.push_back({span_us});
    ++all.back().count;
  }
  const auto landmark = std::ranges::find(all, landmark_us, &Reading::span_us);
  return {landmark - std::min(landmark - all.begin(), readings_each_side),
          landmark + std::min(all.end() - landmark, readings_each_side)};
}

/// Lattices that have a tick on the landmark, each known by that tick's number.
class Lattices {
 public:
  explicit Lattices(const std::vector<double>& sorted)
      : landmark_us_(landmark_of(sorted)), readings_(readings_near(sorted, landmark_us_)) {
    for (const Reading& reading : readings_) total_ += reading.count;
  }

  double step_us(int ticks) const { return landmark_us_ / ticks; }

  /// The readings' summed distance from their ticks, in steps. Infinite if too many stray, or if
  /// chance could fit as well. The landmark's own tick fits by construction, and so proves nothing.
  double misfit(int ticks) const {
    double sum = 0;
    double strays = 0;
    double hits = 0;
    double ticks_hit = 0;
    double last_tick = 0;
    double worst = 4.0 * ticks * std::numeric_limits<float>::epsilon();
    for (const auto& [span_us, count] : readings_) {
      const double place = span_us / step_us(ticks);
      const double tick = std::round(place);
      const double miss = std::abs(place - tick);
      sum += count * miss;
      if (miss > tolerance_in_steps) {
        strays += count;
        if (strays > most_stray_share * total_) return no_fit;
        continue;
      }
      worst = std::max(worst, miss);
      if (tick == ticks) continue;
      hits += count;
      if (tick != last_tick) ++ticks_hit;
      last_tick = tick;
    }
    // Every coarser lattice has had its chance too.
    const double chance = ticks * std::pow(2 * worst, ticks_hit);
    if (strays > most_stray_share * (hits + strays) || chance > most_chance) return no_fit;
    return sum;
  }

  /// Spans that lie close together also fit lattices that are a little coarser than their own.
  int best_from(int coarsest) const {
    int best = coarsest;
    double least = no_fit;
    for (int ticks = coarsest; ticks <= coarsest + coarsest / 4; ++ticks) {
      const double each = misfit(ticks);
      if (each >= least) continue;
      best = ticks;
      least = each;
    }
    return best;
  }

 private:
  double landmark_us_;
  std::vector<Reading> readings_;
  double total_ = 0;
};

}  // namespace

double find_timer_step(std::span<const double> spans_us) {
  std::vector<double> sorted(spans_us.begin(), spans_us.end());
  std::erase_if(sorted, [](double span_us) { return !std::isfinite(span_us) || span_us <= 0; });
  std::ranges::sort(sorted);
  if (sorted.empty() || sorted.front() == sorted.back()) return 0;

  const Lattices lattices(sorted);
  for (int ticks = 1; ticks <= most_ticks; ++ticks) {
    if (lattices.step_us(ticks) > coarsest_step_us || lattices.misfit(ticks) == no_fit) continue;
    return lattices.step_us(lattices.best_from(ticks));
  }
  return 0;
}

double find_timer_step(const std::vector<Trial>& race) {
  std::vector<double> all;
  for (const Trial& trial : race) {
    all.insert(all.end(), trial.samples_us.begin(), trial.samples_us.end());
  }
  return find_timer_step(all);
}

}  // namespace vectune
