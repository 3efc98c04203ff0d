#include "src/session/effort.hpp"

#include "tuner/measure/method.hpp"

namespace vectune {
namespace {

// Below this a launch costs the same whatever it does, and configs barely differ.
constexpr std::uint64_t launch_bound_bytes = 1 << 20;
constexpr double search_gpu_us = 600'000;

}  // namespace

Limits usual_limits(const Op& op, const Problem& problem, const Device& device, bool informed) {
  // A round waits about a tenth of a second for the compiler, however few configs it has.
  // With no neighbouring size to learn from, a short search can settle on the second-best branch.
  Limits limits =
      informed ? Limits{.candidates = 112, .rounds = 3} : Limits{.candidates = 640, .rounds = 10};
  if (op.bytes_moved(problem) < launch_bound_bytes)
    limits =
        informed ? Limits{.candidates = 32, .rounds = 2} : Limits{.candidates = 64, .rounds = 3};
  const auto affordable =
      static_cast<std::size_t>(search_gpu_us / expected_sample_us(op, problem, device));
  limits.launches = std::clamp(affordable, 5 * limits.candidates, 12 * limits.candidates);
  return limits;
}

Limits fitted_limits(Limits usual, const Space& space, double sample_us) {
  constexpr double most_walked = 1e5;
  // A sample that long scatters far less than configs differ.
  constexpr double steady_sample_us = 500;
  std::size_t points = 0;
  if (space.unconstrained_size() <= most_walked) {
    space.for_each([&](const Point&) { return ++points <= usual.candidates; });
    usual.covers = 0 < points && points <= usual.candidates;
  }
  if (usual.covers) usual.candidates = points;
  if (sample_us > steady_sample_us) {
    usual.launches = std::min(
        usual.launches,
        std::max(static_cast<std::size_t>(search_gpu_us / sample_us), 3 * usual.candidates));
  }
  return usual;
}

std::optional<Limits> all_round_limits(const Op& op, const Problem& problem, const Device& device,
                                       bool informed) {
  constexpr double gpu_us = 80'000;
  constexpr double slow_sample_us = 2500;
  double sample_us = 0;
  for (const Cache cache : all_round_states)
    sample_us += expected_sample_us(op, problem.in_state(cache), device);
  const bool is_launch_bound = op.bytes_moved(problem) < launch_bound_bytes;
  if (informed && (is_launch_bound || sample_us > slow_sample_us)) return std::nullopt;
  Limits limits =
      informed ? Limits{.candidates = 40, .rounds = 2} : Limits{.candidates = 128, .rounds = 4};
  if (is_launch_bound) limits = {.candidates = 32, .rounds = 1};
  limits.launches = std::clamp(static_cast<std::size_t>(gpu_us / sample_us), 3 * limits.candidates,
                               5 * limits.candidates);
  return limits;
}

Limits limits_until(Moment deadline) {
  return {.candidates = 4000, .launches = 60'000, .deadline = deadline};
}

}  // namespace vectune
