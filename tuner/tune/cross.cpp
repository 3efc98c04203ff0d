#include "tuner/tune/cross.hpp"

#include "tuner/tune/heat.hpp"

namespace vectune {
namespace {

constexpr int screening_samples = 1;
constexpr double gpu_us_per_visitor = 3000;
// A visitor that costs more than this is no use to any tolerance, and its rough figure will do.
constexpr double hopeless_ratio = 1.08;

}  // namespace

std::optional<Race> race_visitors(const Course& course, const Config& winner,
                                  const std::vector<Config>& visitors) {
  std::vector<Config> field = {winner};
  for (const Config& visitor : visitors) add_once(field, visitor);
  const Race screening = run_heat(course, field, screening_samples);
  if (!screening.trials.empty()) course.record(screening);
  const std::vector<Standing> rough = standings_against(course, screening, winner);

  field.clear();
  for (const Standing& standing : rough) {
    if (standing.ratio.value < hopeless_ratio) field.push_back(standing.config);
  }
  if (field.empty()) return std::nullopt;
  Race cross =
      run_heat(course, field, samples_per_allocation(course, gpu_us_per_visitor, field.size(), 1));
  cross.kind = RaceKind::cross;
  cross.standings = standings_against(course, cross, winner);
  if (cross.standings.empty()) return std::nullopt;
  cross.standings.insert(cross.standings.end(), rough.begin() + std::ssize(field), rough.end());
  course.record(cross);
  return cross;
}

}  // namespace vectune
