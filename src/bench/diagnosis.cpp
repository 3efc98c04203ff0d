#include "src/bench/diagnosis.hpp"

#include "tuner/stats/estimate.hpp"

namespace vectune {
namespace {

/// From this share of a time, launching is why the bandwidth is far under the memory's.
constexpr double launch_bound_share = 1.0 / 3;
/// Memory-bound kernels stay well within this factor of the time to move their bytes.
constexpr double beyond_memory = 1.2;
constexpr double near_ceiling_share = 0.95;
constexpr double near_empty_share = 0.8;

std::optional<double> time_of(const std::vector<double>& samples_us, double step_us) {
  return samples_us.empty() ? std::nullopt : std::optional(middle_mean(samples_us, step_us));
}

/// Whether warm arrays fit in `multiple` times L2, or moved in that time are faster than DRAM.
bool is_cached(const Benchmark& benchmark, std::uint64_t multiple, double time_us) {
  const Problem& problem = benchmark.problem;
  const double peak = dram_peak_gbps(benchmark.device);
  return facts_of(problem.workload.cache).keeps_arrays() &&
         (benchmark.op->footprint_bytes(problem) <= multiple * benchmark.device.l2_bytes ||
          (peak > 0 && gbps(*benchmark.op, problem, time_us) > peak));
}

/// What to blame for time beyond the memory's. Nothing for an expression of a few additions, which
/// no GPU is slow at.
std::optional<Limit> other_limit(const Op& op, const Problem& problem) {
  if (!op.is_pointwise) return Limit::kernel;
  const Formula& formula = op.formula;
  const bool divides = std::ranges::any_of(formula.nodes, [](const Formula::Node& node) {
    return node.operation == Operation::div || node.operation == Operation::sqrt;
  });
  if (divides || formula.has_approximations() || 2 * op.flops(problem) >= op.bytes_moved(problem))
    return Limit::arithmetic;
  return std::nullopt;
}

}  // namespace

std::string name_of(Limit limit) {
  constexpr std::array names = {"launch", "L2",         "DRAM",    "arithmetic",
                                "kernel", "neighbours", "miscount"};
  return names[static_cast<int>(limit)];
}

Diagnosis diagnose(const Benchmark& benchmark, const Scores& scores) {
  const Score& best = *scores.best();
  const Score* copy = scores.of(Runner::Role::copy);
  const double best_us = best.time_us.value;
  const double step_us = benchmark.timer_step_us;
  const double empty_us = time_of(benchmark.empty_us, step_us).value_or(0);
  Diagnosis found{.launches = benchmark.op->launch_count,
                  .empty_us = empty_us,
                  .read_pass_us = time_of(benchmark.read_pass_us, step_us),
                  .write_pass_us = time_of(benchmark.write_pass_us, step_us)};
  const double passes_us =
      std::max(empty_us, found.read_pass_us.value_or(empty_us) +
                             found.write_pass_us.value_or(empty_us) - empty_us);
  found.moving_us = std::max(passes_us, copy != nullptr ? copy->time_us.value : 0);
  // Each pass touches only some of the arrays, and so stays in L2 up to a larger size.
  found.uses_l2 = is_cached(benchmark, 2, passes_us);

  if (peak_share(benchmark, best).is_miscounted) {
    found.limit = Limit::miscount;
    return found;
  }

  // An empty kernel's time includes the timer's own cost, which further launches do not pay.
  const double launching_us = empty_us * (1 + found.launches) / 2;
  const bool is_beyond_memory = best_us > beyond_memory * found.moving_us &&
                                best_us > found.moving_us + found.launches * empty_us;
  if (const auto other = other_limit(*benchmark.op, benchmark.problem); other && is_beyond_memory) {
    found.limit = *other;
  } else if (facts_of(benchmark.problem.workload.cache).is_fed) {
    // The passes are timed between the same neighbours, and so measure no memory alone.
    found.limit = Limit::neighbours;
    return found;
  } else if (launching_us >= launch_bound_share * best_us) {
    found.limit = Limit::launch;
    found.nothing_left = launching_us >= near_empty_share * best_us;
    return found;
  } else {
    found.limit = is_cached(benchmark, 1, best_us) ? Limit::l2 : Limit::dram;
  }
  if (found.limit != Limit::l2 && !found.uses_l2 && empty_us < launch_bound_share * passes_us) {
    found.ceiling_us = passes_us;
    found.nothing_left = passes_us >= near_ceiling_share * best_us;
  }
  return found;
}

PeakShare peak_share(const Benchmark& benchmark, const Score& score) {
  return peak_share(*benchmark.op, benchmark.problem, benchmark.device, score.time_us.value);
}

std::optional<double> share_of_ceiling(const Diagnosis& diagnosis, const Score& score) {
  if (!diagnosis.ceiling_us) return std::nullopt;
  return *diagnosis.ceiling_us / score.time_us.value;
}

}  // namespace vectune
