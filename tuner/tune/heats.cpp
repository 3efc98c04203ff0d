#include "tuner/tune/heats.hpp"

#include "tuner/tune/heat.hpp"

namespace vectune {

Heats::Heats(std::span<const Course> courses, const std::vector<Config>& field,
             const std::vector<int>& samples)
    : courses_(courses) {
  for (const Course& course : courses)
    races_.push_back(run_heat(course.entered(), field, samples[races_.size()]));
}

std::vector<std::vector<Standing>> Heats::each_against(const Config& reference) const {
  std::size_t i = 0;
  return mapped(races_, [&](const Race& race) {
    return standings_against(courses_[i++].entered(), race, reference);
  });
}

std::vector<Standing> Heats::against(const Config& reference) const {
  return mean_standings(each_against(reference));
}

std::vector<Config> Heats::losers_to(const Config& reference,
                                     const std::function<double(const Config&)>& most_ratio) const {
  std::vector<Config> losers;
  for (const std::vector<Standing>& standings : each_against(reference)) {
    for (const Standing& standing : standings) {
      if (standing.ratio.low > 1 || standing.ratio.value > most_ratio(standing.config))
        add_once(losers, standing.config);
    }
  }
  return losers;
}

void Heats::record(const std::string& scope) {
  for (std::size_t i = 0; i < races_.size(); ++i) {
    races_[i].scope = scope;
    if (!races_[i].trials.empty()) courses_[i].record(races_[i]);
  }
}

void Heats::record_as(RaceKind kind, const Config& winner, const std::string& scope) {
  const std::vector<std::vector<Standing>> standings = each_against(winner);
  for (std::size_t i = 0; i < races_.size(); ++i) {
    races_[i].kind = kind;
    races_[i].standings = standings[i];
  }
  record(scope);
}

}  // namespace vectune
