// Guesses block, grid and shared memory, from the file's own launch or else from the kernel's
// indices.

#include <fmt/format.h>

#include <numeric>

#include "tuner/families/own/draft/sketch.hpp"

namespace vectune {
namespace {

constexpr std::int64_t most_block_threads = 1024;

bool has_names(const std::string& quantity) {
  return std::ranges::any_of(words_in(quantity), is_identifier);
}

std::string quantity_list(const std::vector<std::string>& quantities) {
  const std::string text = '"' + join(quantities, "\", \"") + '"';
  return quantities.size() == 1 ? text : '[' + text + ']';
}

class LaunchGuesser {
 public:
  explicit LaunchGuesser(Sketch& sketch)
      : sketch_(sketch), launch_(sketch.text.launch), host_(launch_.variables) {
    for (std::size_t i = 0; i < std::min(launch_.arguments.size(), sketch.parameters.size()); ++i) {
      const auto axis = sketch.scalars.find(sketch.parameters[i].name);
      if (axis != sketch.scalars.end()) rename(launch_.arguments[i], axis->second);
    }
  }

  void guess() {
    const bool is_fixed = has_block_results(sketch_);
    if (is_fixed) {
      for (Sketch::Knob& knob : sketch_.space)
        knob = {knob.name,
                {knob.values.front()},
                "it may change what each block sums, so it is not varied"};
    }
    guess_block(is_fixed);
    guess_grid(is_fixed);
    guess_shared();
    if (sketch_.syncs_grid())
      add("cooperative = true", "it syncs the grid, so all blocks must fit at once");
    if (!constraints_.empty())
      add(fmt::format(R"(constraints = ["{}"])", join(constraints_, "\", \"")),
          "no bounds check is seen");
  }

 private:
  void add(const std::string& text, const std::string& guess) {
    sketch_.launch.push_back({text, guess});
  }

  bool is_positive(const std::string& quantity) const {
    return as_number(sketch_, quantity, 1 << 16).value_or(0) > 0;
  }

  void rename(const Phrase& variable, const std::string& quantity) {
    if (variable.size() == 1 && is_identifier(variable.front()))
      host_[variable.front()] = {'=' + quantity};
  }

  std::string add_knob(std::string name, const std::vector<std::int64_t>& values) {
    while (sketch_.text.reached.contains(name) || sketch_.text.constants.contains(name) ||
           contains(sketch_.axes, name) || sketch_.varies(name))
      name.insert(0, "launch_");
    Sketch::Knob& knob = sketch_.space.emplace_back(Sketch::Knob{name});
    for (const std::int64_t value : values) add_once(knob.values, value);
    return name;
  }

  /// The sides of the launch's grid (0) or block (1), which may be a dim3.
  std::vector<Phrase> stated(std::size_t place) const {
    if (place >= launch_.shape.size()) return {};
    Phrase code = launch_.shape[place];
    const auto value = launch_.variables.find(token_at(code, 0));
    if (code.size() == 1 && value != launch_.variables.end() &&
        parse_integer(join(value->second, "")).value_or(0) == 0 && !sketch_.varies(code.front()))
      code = value->second;
    std::vector<Phrase> sides = items_from(code, token_at(code, 0) == "dim3" ? 2 : 0);
    while (sides.size() > 3 || (sides.size() > 1 && sides.back() == Phrase{"1"})) sides.pop_back();
    return sides;
  }

  std::size_t dimensions(const std::string& variable) const {
    return sketch_.uses(variable + ".z") ? 3 : sketch_.uses(variable + ".y") ? 2 : 1;
  }

  /// What the kernel takes a side of the block to be, if it does not ask. It must equal `known`.
  std::string assumed_side(char side, bool is_only, std::optional<std::int64_t> known) const {
    if (sketch_.uses(fmt::format("blockDim.{}", side))) return "";
    std::vector<std::string> candidates;
    for (const Sketch::Knob& knob : sketch_.space) {
      if (is_only && counts_threads(knob.name) && knob.values.size() > 1)
        candidates.push_back(knob.name);
    }
    const auto cover = sketch_.covers.find(fmt::format("blockIdx.{}", side));
    if (cover != sketch_.covers.end()) {
      const Product factors = filtered(
          cover->second.per_block, [](const std::string& factor) { return factor.front() != '/'; });
      append(candidates,
             mapped(factors, [&](const std::string& factor) { return per_block({factor}); }));
      candidates.push_back(per_block(factors));
    }
    for (const std::string& candidate : candidates) {
      const auto value = as_number(sketch_, candidate);
      if (value && *value <= most_block_threads && *value == known.value_or(*value))
        return candidate;
    }
    return "";
  }

  void guess_block(bool is_fixed) {
    const std::vector<Phrase> sides = stated(1);
    const std::size_t count = sides.empty() ? dimensions("threadIdx") : sides.size();
    bool is_stated = !sides.empty();
    for (std::size_t i = 0; i < count; ++i) {
      std::string side = sides.empty() ? "" : as_quantity(sketch_, sides[i], host_);
      const std::optional<std::int64_t> known = as_number(sketch_, side);
      const std::string assumed = assumed_side("xyz"[i], count == 1, known);
      is_stated &= known.has_value();
      if (!known || (!has_names(side) && !assumed.empty())) side = assumed;
      const std::int64_t first = known.value_or(count == 1 ? 256 : count == 2 ? 16 : 8);
      const bool is_free = !is_fixed && assumed.empty() && !has_names(side);
      if (is_free) {
        side = count == 1 ? add_knob("threads", {first, 64, 128, 256, 512, 1024})
                          : add_knob(fmt::format("threads_{}", "xyz"[i]), {first, 4, 8, 16, 32});
        if (!sides.empty() && std::ranges::count(sides, sides[i]) == 1) rename(sides[i], side);
        new_knobs_.push_back(side);
      }
      block_.push_back(as_number(sketch_, side) ? side : std::to_string(first));
    }
    add("block = " + quantity_list(block_),
        is_stated ? "from the file's launch" : "from its use of threadIdx and blockDim");
  }

  /// Empty unless it is all in the job's words, and follows the problem and the block.
  std::vector<std::string> stated_grid() const {
    auto sides =
        mapped(stated(0), [&](const Phrase& side) { return as_quantity(sketch_, side, host_); });
    const std::vector<std::string> words = words_in(join(sides, " "));
    const auto is_named = [&](const std::string& name) { return contains(words, name); };
    if (!std::ranges::all_of(sides, [&](const std::string& side) { return is_positive(side); }) ||
        !std::ranges::any_of(sketch_.axes, is_named) || !std::ranges::all_of(new_knobs_, is_named))
      return {};
    return sides;
  }

  /// Without the factors that a job cannot name.
  std::string per_block(const Product& factors) const {
    std::vector<std::string> known;
    std::string divisors;
    for (const std::string& factor : factors) {
      const std::size_t side = factor.back() - 'x';
      const bool is_block = factor.starts_with("blockDim.") && side < block_.size();
      const std::string value = is_block ? block_[side] : as_quantity(sketch_, {factor});
      if (as_number(sketch_, value)) known.push_back(grouped(value));
      if (factor.starts_with('/')) divisors.append(" / ").append(factor.substr(1));
    }
    const std::string text = join(known, " * ");
    return as_number(sketch_, text + divisors).value_or(0) < 1 ? text : text + divisors;
  }

  std::string indexed_side(char side) {
    const auto found = sketch_.covers.find(fmt::format("blockIdx.{}", side));
    if (found == sketch_.covers.end()) {
      const bool asks_groups = side == 'x' && (sketch_.syncs_grid() || sketch_.uses("group_index"));
      return asks_groups ? fmt::format("cdiv({}, {})", sketch_.axes.front(), block_.front()) : "1";
    }
    const Sketch::Cover& cover = found->second;
    const std::string step = per_block(cover.per_block);
    if (!is_positive(step)) return cover.axis;
    if (!cover.is_guarded) {
      constraints_.push_back(fmt::format("{} % {} == 0", cover.axis, grouped(step)));
      std::int64_t& multiple = sketch_.multiples.try_emplace(cover.axis, 1).first->second;
      multiple = std::lcm(multiple, as_number(sketch_, step).value_or(1));
    }
    return fmt::format("cdiv({}, {})", cover.axis, step);
  }

  void guess_grid(bool is_fixed) {
    std::vector<std::string> grid =
        is_fixed || sketch_.strides() ? std::vector<std::string>() : stated_grid();
    std::string reason = grid.empty() ? "from its use of blockIdx" : "from the file's launch";
    if (grid.empty()) {
      for (std::size_t i = 0; i < dimensions("blockIdx"); ++i)
        grid.push_back(indexed_side("xyz"[i]));
    }
    if (sketch_.strides()) {
      reason = "it strides by the grid, so any number of blocks will do";
      grid.front() = is_fixed               ? "1024"
                     : sketch_.syncs_grid() ? "sms * " + add_knob("per_sm", {1, 2, 4, 8})
                                            : fmt::format("min({}, sms * {})", grid.front(),
                                                          add_knob("per_sm", {8, 2, 4, 16, 64}));
    }
    if (is_fixed) {
      // A length cannot name a parameter.
      sketch_.block_results = with_words(grid.front(), [&](const std::string& word) {
        return sketch_.varies(word) ? std::to_string(as_number(sketch_, word).value_or(1)) : word;
      });
      reason =
          "each block has a result. To tune the launch, make those scratch and add a [[launch]] "
          "that combines them";
    }
    add("grid = " + quantity_list(grid), reason);
  }

  void guess_shared() {
    if (!sketch_.text.reached.contains("extern") || !sketch_.text.reached.contains("__shared__"))
      return;
    const std::string given =
        launch_.shape.size() > 2 ? as_quantity(sketch_, launch_.shape[2], host_) : "";
    const bool is_stated = has_names(given) && is_positive(given);
    add(fmt::format(R"(shared = "{}")",
                    is_stated ? given : "8 * " + join(mapped(block_, grouped), " * ")),
        is_stated ? "from the file's launch"
                  : "bytes for its extern __shared__ array, at 8 a thread");
  }

  Sketch& sketch_;
  const KernelText::Launch& launch_;
  Definitions host_;  // The launch's variables, with the job's names for those that it has.
  std::vector<std::string> block_;
  std::vector<std::string> new_knobs_;
  std::vector<std::string> constraints_;
};

}  // namespace

void guess_launch(Sketch& sketch) { LaunchGuesser(sketch).guess(); }

}  // namespace vectune
