// Guesses a kernel's template arguments, and what to vary.

#include <fmt/format.h>

#include "tuner/families/own/draft/sketch.hpp"
#include "tuner/families/own/job_tables.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_knobs = 24;
constexpr std::int64_t largest_tile = 1024;

void add_knob(Sketch& sketch, const std::string& name, std::int64_t first,
              const std::string& origin) {
  Sketch::Knob knob{name, {first}, origin + "; it may change the results, so it is not varied"};
  if (looks_tunable(name)) {
    knob.guess = origin + "; its name suggests that it only changes the speed";
    const std::int64_t least = counts_threads(name) && first > 32 ? 32 : 1;
    for (const std::int64_t value : {first / 4, first / 2, first * 2, first * 4}) {
      if (value >= least && value <= largest_tile) add_once(knob.values, value);
    }
  }
  sketch.space.push_back(knob);
}

std::optional<std::int64_t> small_number(const Sketch& sketch, const Phrase& code) {
  if (code.size() == 1 && is_among(code.front(), "true false")) return code.front() == "true";
  const auto value = as_number(sketch, as_quantity(sketch, code, sketch.text.launch.variables));
  return value && *value >= 0 && std::in_range<int>(*value) ? value : std::nullopt;
}

std::string type_argument(Sketch& sketch, const std::string& name, const Phrase& usual) {
  const std::optional<Dtype> known = dtype_named(join(usual, " "));
  sketch.guesses_types = true;
  if (has_word(name, "index idx int offset size")) return cuda_type(known.value_or(Dtype::i32));
  if (!sketch.dtype.empty()) return cuda_type(known.value_or(Dtype::f32));
  sketch.dtype = name_of(known.value_or(Dtype::f32));
  return "dtype";
}

std::string number_argument(Sketch& sketch, std::string name, bool is_bool, const Phrase& usual) {
  const std::optional<std::int64_t> value = small_number(sketch, usual);
  while (!can_name_knob(name) || sketch.varies(name)) name += "_value";
  if (is_bool) {
    const std::int64_t first = value.value_or(0) != 0 ? 1 : 0;
    sketch.space.push_back(
        {name, {first, 1 - first}, "a bool; keep one if it changes the results"});
  } else {
    const std::int64_t plausible = counts_threads(name)                    ? 256
                                   : has_word(name, "tile bm bn bk wm wn") ? 32
                                                                           : 4;
    add_knob(sketch, name, value.value_or(plausible),
             value ? "a template parameter" : "a template parameter of unknown value");
  }
  return name;
}

}  // namespace

bool counts_threads(const std::string& name) {
  return has_word(name, "threads tpb nthreads blocksize") ||
         (has_word(name, "block") && has_word(name, "size dim"));
}

bool looks_tunable(const std::string& name) {
  if (has_word(name, "max min") || (has_word(name, "warp") && has_word(name, "size threads")))
    return false;
  return counts_threads(name) ||
         has_word(name,
                  "tile tiles block unroll vec vector items ilp warps stages chunk thread "
                  "coarse coarsen pack bm bn bk tm tn wm wn bs");
}

bool can_name_knob(const std::string& name) {
  return !is_among(name, "n in sms arch element_bytes") && !is_job_key(name);
}

void guess_space(Sketch& sketch, const std::string& asked) {
  const KernelText& text = sketch.text;
  const Phrase named = phrase_of(tokenize_code(asked, ""));
  const std::vector<Phrase> given = items_from(named, index_in(named, "<") + 1, ">");
  if (given.size() > text.template_parameters.size()) {
    throw bad_input(fmt::format("{} takes {} template arguments, not {}", sketch.kernel,
                                text.template_parameters.size(), given.size()));
  }
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < text.template_parameters.size(); ++i) {
    const Phrase head = phrase_until(text.template_parameters[i], 0, "=");
    const std::string name =
        head.size() > 1 && is_identifier(head.back()) ? head.back() : "unnamed";
    const std::vector<Phrase>& stated = i < given.size() ? given : text.launch.template_arguments;
    const Phrase usual =
        i < stated.size() ? stated[i] : phrase_until(text.template_parameters[i], head.size() + 1);
    const std::string kind = token_at(head, head.size() - 2);
    const bool is_type =
        is_among(token_at(head, 0), "class typename") && !has_word(name, "op func functor fn");
    const bool is_whole = dtype_named(kind) && head.size() > 1;
    if (i < given.size() && usual != Phrase{"dtype"} && (is_type || !is_whole)) {
      arguments.push_back(join(usual, " "));
    } else if (is_type || is_whole) {
      arguments.push_back(is_type ? type_argument(sketch, name, usual)
                                  : number_argument(sketch, name, kind == "bool", usual));
    } else if (usual.size() == 1) {
      arguments.push_back(usual.front());
    } else {
      throw bad_input(
          fmt::format("nothing shows what the template parameter {} is: give the "
                      "arguments, as in --kernel '{}<...>'",
                      name, sketch.kernel));
    }
  }
  if (!arguments.empty()) sketch.kernel += fmt::format("<{}>", join(arguments, ", "));

  for (const auto& [name, code] : text.constants) {
    const auto value = code.size() == 1 ? parse_integer(code.front()) : std::nullopt;
    if (value && *value <= largest_tile && text.reached.contains(name) && looks_tunable(name) &&
        can_name_knob(name) && !text.locals.contains(name) && !sketch.varies(name) &&
        sketch.space.size() < most_knobs)
      add_knob(sketch, name, *value, "the file's value is first");
  }
}

void add_undefined(Sketch& sketch, const std::string& name) {
  add_knob(sketch, name, counts_threads(name) ? 256 : 1, "the file needs a value for it");
}

}  // namespace vectune
