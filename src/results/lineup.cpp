#include "src/results/lineup.hpp"

#include <fmt/format.h>

#include "tuner/lang/shape.hpp"

namespace vectune {
namespace {

// Each is another copy of the kernel in an export.
constexpr std::size_t most_fallbacks = 4;
constexpr std::uint64_t largest_sample = std::uint64_t{1} << 32;

/// Shapes at which constraints tend to differ: round, odd, tiny and huge along each axis.
std::vector<Extents> sample_shapes(std::span<const Winner> winners) {
  std::set<Extents> shapes;
  for (const Winner& winner : winners) shapes.insert(winner.shape());
  for (const Extents& tuned : {winners.front().shape(), winners.back().shape()}) {
    for (std::size_t axis = 0; axis < tuned.size(); ++axis) {
      for (std::uint64_t step = 1; step <= largest_sample; step *= 2) {
        for (const std::uint64_t extent : {step, 3 * step, tuned[axis] + step}) {
          Extents shape = tuned;
          shape[axis] = extent;
          shapes.insert(shape);
        }
      }
    }
  }
  return filtered<Extents>({shapes.begin(), shapes.end()}, is_within_limit);
}

/// The winners, then the runners-up, and so on.
std::vector<Choice> finalists_by_place(std::span<const Winner> winners) {
  std::multimap<std::size_t, Choice> by_place;
  for (const Winner& winner : winners) {
    const std::vector<Standing>& standings = winner.verdict.race.standings;
    for (std::size_t place = 0; place < standings.size(); ++place)
      by_place.emplace(place, Choice{&winner, &standings[place]});
  }
  return mapped(by_place, [](const auto& entry) { return entry.second; });
}

/// The choice of the nearest winner that has the slot's config, else the slot's own.
Choice nearest_choice(std::span<const Winner> winners, const Lineup::Slot& slot,
                      const Extents& shape) {
  const auto alike = filtered<Winner>({winners.begin(), winners.end()}, [&](const Winner& each) {
    return each.best().config == slot.choice.standing->config;
  });
  if (alike.empty()) return slot.choice;
  const Extents nearest = alike[nearest_winner(alike, shape)].shape();
  return answer_of(winners[index_in(winners, nearest, &Winner::shape)]).choice;
}

}  // namespace

Lineup::Lineup(const Results& results, const Job& job, std::span<const Winner> winners,
               const std::vector<Choice>& choices, bool for_one_size)
    : winners_(winners), workload_(winners.front().problem().workload), op_(job.op(workload_)) {
  if (!op_.is_general && results.local() != nullptr) read_failures(*results.local());
  std::vector<Slot> sound;
  for (const Choice& choice : choices) {
    Slot slot = slot_of(choice);
    if (contains(failures_, slot.range.config, &LastTrial::config)) {
      add_exact(std::move(slot));
    } else {
      sound.push_back(std::move(slot));
    }
  }
  add_nearest(sound);
  if (op_.is_general) return;
  const bool depends_on_shape = op_.rules().depends_on_shape(job.edits);
  if (sound.empty() || (depends_on_shape && !for_one_size)) add_fallbacks(depends_on_shape);
}

const Lineup::Slot* Lineup::serving(const Extents& shape) const {
  const auto found = std::ranges::find_if(slots_, [&](const Slot& slot) {
    return slot.range.covers(shape) && (op_.is_general || config_at(slot.range.config, shape));
  });
  return found != slots_.end() ? &*found : nullptr;
}

std::optional<Config> Lineup::config_at(const Config& config, const Extents& shape) const {
  return op_.revived(config, {problem_at(workload_, shape), winners_.front().gpu().arch});
}

Lineup::Slot Lineup::slot_of(const Choice& choice) const {
  const Config& stored = choice.standing->config;
  const Extents tuned = choice.winner->shape();
  return {{.config = config_at(stored, op_.hardest_shape(tuned)).value_or(stored), .tuned = tuned},
          choice};
}

void Lineup::read_failures(const Store& store) {
  std::set<std::string> sources = {op_.source_fingerprint(workload_.dtype)};
  for (const Winner& winner : winners_) sources.insert(winner.verdict.race.source);
  for (const std::string& source : sources) {
    for (const auto& [problem, stored, status] :
         store.last_trials(winners_.front().gpu(), workload_, source)) {
      if (!contains(faulty_statuses, status) || problem.extents().size() != op_.axes.size())
        continue;
      // The default is also timed where the constraints rule it out, and may well fail there.
      if (const auto config = config_at(stored, problem.extents()))
        failures_.push_back({problem, *config, status});
    }
  }
}

void Lineup::add_exact(Slot slot) {
  const auto own = filtered(
      failures_, [&](const LastTrial& failure) { return failure.config == slot.range.config; });
  add_once(warnings_,
           fmt::format("{} {} for {}. It serves only the tuned sizes that it won and passed at. "
                       "Mend the kernel, or rule it out there with a constraint",
                       to_string(slot.range.config),
                       own.front().status == TrialStatus::crashed ? "crashed" : "gave wrong output",
                       describe(op_.title, own.front().problem)));
  slot.range.is_exact = true;
  if (!contains(own, slot.range.tuned,
                [](const LastTrial& each) { return each.problem.extents(); }))
    slots_.push_back(std::move(slot));
}

void Lineup::add_nearest(std::vector<Slot> slots) {
  const std::vector<Extents> bounds =
      last_served(mapped(slots, [](const Slot& slot) { return *slot.choice.winner; }));
  for (std::size_t i = 0; i < slots.size(); ++i) {
    Dispatch::Range& range = slots[i].range;
    range.last = bounds[i];
    range.is_one_width = op_.fits_width;
    if (op_.fits_width) range.last.back() = range.tuned.back();
    while (!slots_.empty() && slots_.back().range.config == range.config &&
           range.covers(slots_.back().range.last))
      slots_.pop_back();
    slots_.push_back(slots[i]);
  }
}

void Lineup::add_fallbacks(bool depends_on_shape) {
  std::vector<Slot> spares;
  for (const Choice& choice : finalists_by_place(winners_)) {
    Slot slot = slot_of(choice);
    slot.is_fallback = true;
    const Config& config = slot.range.config;
    if (config_at(config, slot.range.tuned) && !contains(failures_, config, &LastTrial::config))
      add_once(spares, slot, [](const Slot& each) { return each.range.config; });
  }
  if (!depends_on_shape) {
    if (!spares.empty()) slots_.push_back(spares.front());
    return;
  }
  std::vector<Extents> open = filtered(
      sample_shapes(winners_), [&](const Extents& shape) { return serving(shape) == nullptr; });
  const std::size_t full = slots_.size() + most_fallbacks;
  for (const Slot& spare : spares) {
    const auto suits = [&](const Extents& shape) {
      return config_at(spare.range.config, shape).has_value();
    };
    // The last place is kept for one that leaves no gap.
    const bool has_room = slots_.size() + 1 < full || std::ranges::all_of(open, suits);
    if (has_room && std::erase_if(open, suits) > 0) slots_.push_back(spare);
  }
  // For shapes that the samples miss.
  const auto is_default = [&](const Slot& slot) {
    return slot.range.config == op_.default_config() &&
           slot.range.covers(Extents(op_.axes.size(), Dispatch::Range::unbounded));
  };
  if (std::ranges::none_of(slots_, is_default)) append(slots_, filtered(spares, is_default));
}

std::string general_kernel_warning(const Op& op, const Problem& problem) {
  return fmt::format("no shape of this width is tuned, so {} gets a general kernel. Tune with {}",
                     describe(op.title, problem), shapes_flag({problem.shape}));
}

Answer answer_for(const Results& results, const Job& job, std::span<const Winner> winners,
                  const Extents& shape) {
  const Winner& nearest = winners[nearest_winner(winners, shape)];
  const Op& op = job.op(nearest.problem().workload);
  Answer answer{shape, answer_of(nearest).choice};
  answer.gets_general_kernel = op.fits_width && nearest.shape().back() != shape.back();
  // One that today's job has no place for is called stale, and no export is written.
  if (op.is_general || !op.revived(nearest.best().config, {nearest.problem(), nearest.gpu().arch}))
    return answer;
  const Lineup lineup(results, job, winners, choose_winners(winners));
  answer.warnings = lineup.warnings();
  const Lineup::Slot* slot = lineup.serving(shape);
  if (slot == nullptr) {
    throw Error(
        ErrorKind::no_result,
        fmt::format("no tuned config can serve {} on {}, and an export refuses it: the job's "
                    "constraints rule each out{}. Tune with {}",
                    describe(op.title, problem_at(nearest.problem().workload, shape)),
                    one_line(nearest.gpu().name),
                    answer.warnings.empty() ? "" : ", or it has failed at some size",
                    shapes_flag({shape})));
  }
  answer.choice = nearest_choice(winners, *slot, shape);
  answer.is_fallback = answer.choice.standing->config != nearest.best().config;
  return answer;
}

}  // namespace vectune
