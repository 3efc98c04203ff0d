#include "src/results/selection.hpp"

#include <charconv>
#include <limits>
#include <map>
#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

// Set cover is exponential. Real jobs need a few thousand steps; past this the best so far will do.
constexpr int most_steps = 200'000;

/// The configs timed at one size, by their text.
using Offers = std::map<std::string, Choice>;

std::vector<Offers> offers_of(std::span<const Winner> winners, double tolerance) {
  std::vector<Offers> all;
  for (const Winner& winner : winners) {
    Offers& offers = all.emplace_back();
    const auto offer = [&](const Standing& standing) {
      offers.try_emplace(to_string(standing.config), Choice{&winner, &standing});
    };
    const std::vector<Standing>& finalists = winner.verdict.race.standings;
    offer(finalists.front());
    if (winner.stale) continue;
    std::for_each(finalists.begin(), finalists.end(), offer);
    if (winner.cross)
      std::for_each(winner.cross->standings.begin(), winner.cross->standings.end(), offer);
    std::erase_if(offers, [&](const auto& entry) { return entry.second.cost() > tolerance; });
    for (const Race& state : winner.states) {
      for (const Standing& standing : state.standings) {
        if (standing.ratio.value - 1 > tolerance) offers.erase(to_string(standing.config));
      }
    }
  }
  return all;
}

/// Gives each size the cheapest of `names` that it has on offer. Empty if some size has none.
std::vector<Choice> assign(const std::vector<Offers>& sizes,
                           const std::vector<std::string>& names) {
  std::vector<Choice> choices;
  for (const Offers& offers : sizes) {
    const Choice* best = nullptr;
    for (const std::string& name : names) {
      const auto found = offers.find(name);
      if (found != offers.end() && (best == nullptr || found->second.cost() < best->cost()))
        best = &found->second;
    }
    if (best == nullptr) return {};
    choices.push_back(*best);
  }
  return choices;
}

double total_cost(const std::vector<Choice>& choices) {
  double total = 0;
  for (const Choice& choice : choices) total += choice.cost();
  return total;
}

/// Branches on the unserved size with the fewest offers. Among covers of one count it keeps the
/// cheapest.
class CoverSearch {
 public:
  explicit CoverSearch(const std::vector<Offers>& sizes) : sizes_(sizes) {
    auto all = mapped(sizes, [](const Offers& offers) { return &offers; });
    std::stable_sort(all.begin(), all.end(),
                     [](auto* a, auto* b) { return a->size() < b->size(); });
    extend(all);
  }

  const std::vector<Choice>& best() const { return best_; }

 private:
  void extend(const std::vector<const Offers*>& unserved) {
    if (unserved.empty()) {
      std::vector<Choice> choices = assign(sizes_, chosen_);
      if (chosen_.size() < best_count_ || total_cost(choices) < total_cost(best_))
        best_ = std::move(choices);
      best_count_ = chosen_.size();
      return;
    }
    if (chosen_.size() >= best_count_) return;
    std::multimap<std::size_t, std::pair<std::string, std::vector<const Offers*>>> by_sizes_left;
    for (const auto& [name, choice] : *unserved.front()) {
      std::vector<const Offers*> rest = unserved;
      std::erase_if(rest, [&name = name](const Offers* offers) { return offers->contains(name); });
      by_sizes_left.emplace(rest.size(), std::pair(name, rest));
      ++steps_;
    }
    for (const auto& [left, option] : by_sizes_left) {
      if (steps_ > most_steps && !best_.empty()) return;
      chosen_.push_back(option.first);
      if (chosen_.size() <= best_count_) extend(option.second);
      chosen_.pop_back();
    }
  }

  const std::vector<Offers>& sizes_;
  std::vector<std::string> chosen_;
  std::vector<Choice> best_;
  std::size_t best_count_ = SIZE_MAX;
  int steps_ = 0;
};

}  // namespace

const Standing* find_standing(const Race& race, const Config& config) {
  const auto found = std::ranges::find(race.standings, config, &Standing::config);
  return found != race.standings.end() ? &*found : nullptr;
}

std::string losses_of(const Choice& choice, const Config& default_config) {
  constexpr double noticeable = 1.005;
  if (choice.standing == &choice.winner->best()) return {};
  std::vector<std::string> states;
  for (const Race& race : choice.winner->states) {
    const Standing* own = find_standing(race, choice.standing->config);
    const Standing* usual = find_standing(race, default_config);
    if (own != nullptr && usual != nullptr && own->ratio.low > usual->ratio.value &&
        own->ratio.value > noticeable * usual->ratio.value)
      states.push_back(name_of(race.problem.workload.cache));
  }
  return states.empty() ? "" : "loses in " + join(states, ", ");
}

std::vector<Choice> choose_winners(std::span<const Winner> winners) {
  return mapped(winners, [](const Winner& winner) { return Choice{&winner, &winner.best()}; });
}

std::vector<Choice> choose_fewest(std::span<const Winner> winners, double tolerance) {
  return CoverSearch(offers_of(winners, tolerance)).best();
}

std::vector<Choice> choose_single(std::span<const Winner> winners) {
  const std::vector<Offers> sizes = offers_of(winners, std::numeric_limits<double>::infinity());
  std::vector<Choice> best;
  for (const auto& [name, choice] : sizes.front()) {
    std::vector<Choice> choices = assign(sizes, {name});
    if (!choices.empty() && (best.empty() || costliest(choices).cost() < costliest(best).cost()))
      best = std::move(choices);
  }
  return best;
}

const Choice& costliest(const std::vector<Choice>& choices) {
  return *std::max_element(choices.begin(), choices.end(),
                           [](const Choice& a, const Choice& b) { return a.cost() < b.cost(); });
}

std::size_t distinct_configs(const std::vector<Choice>& choices) {
  std::set<std::string> names;
  for (const Choice& choice : choices) names.insert(to_string(choice.standing->config));
  return names.size();
}

double parse_tolerance(std::string_view text) {
  const std::string_view typed = trim(text);
  double percent = 0;
  const auto [rest, error] = std::from_chars(typed.data(), typed.data() + typed.size(), percent);
  if (error != std::errc() || trim(typed.substr(rest - typed.data())) != "%" ||
      !(percent >= 0 && percent <= 100)) {
    throw bad_input(quote(text) + " is not a tolerance: write a percentage up to 100%, such as 1%");
  }
  return percent / 100;
}

}  // namespace vectune
