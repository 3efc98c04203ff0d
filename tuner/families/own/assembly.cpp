#include "tuner/families/own/assembly.hpp"

#include <fmt/format.h>

#include <utility>

#include "tuner/codegen/source_text.hpp"
#include "tuner/families/own/binding.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_parameters = 32;
// By quantities, and by the functions that exports work them out in.
constexpr std::string_view words_in_use =
    "arch cache dtype element_bytes sms cdiv min max isqrt div rem ask_arch ask_sms enqueue "
    "find_model holds known largest launch model models out room zero_fill KnownModels Model "
    "Number "
    "Whole Workspace";
constexpr std::size_t most_axes = 8;
constexpr std::size_t most_arguments = 128;
constexpr std::ptrdiff_t most_own_arrays = 64;

Value checked_value(const std::string& name, const std::string& text) {
  if (parse_integer(text).value_or(-1) >= 0 || is_identifier(text)) return parse_value(text);
  throw bad_input(
      fmt::format("{} takes whole numbers from 0, or single words, not {}", name, quote(text)));
}

bool lacks_only_axes(const std::string& quantity) {
  try {
    Quantities(filtered(words_in(quantity), is_identifier), {}).require(quantity);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// An unknown name is most often a dimension.
void require_in(const Quantities& quantities, const std::string& quantity, const OwnKernel& own) {
  try {
    quantities.require(quantity);
  } catch (const Error& error) {
    if (!lacks_only_axes(quantity)) throw;
    throw bad_input(
        fmt::format("{}\nA dimension of the problem is an axis{}", error.what(),
                    own.axes == OwnKernel().axes
                        ? R"(, such as axes = ["rows", "cols"] with shapes = ["8192x768"])"
                        : ": add it to axes"));
  }
}

bool spans_all_axes(const OwnKernel& own, const Operand& array) {
  const std::vector<std::string> factors = split(array.amount, '*');
  return std::ranges::is_permutation(factors, own.axes) ||
         (trim(array.amount) == "n" && !contains(own.axes, "n"));
}

void require_length(const OwnKernel& own, const Operand& array) {
  for (const std::string& word : words_in(array.amount)) {
    if (word != "sms" && !contains(own.space.parameters, word, &Parameter::name)) continue;
    throw bad_input(fmt::format(
        "the length of {0} names {1}, but only scratch may differ between configs or GPUs. For "
        "partial results write scratch = {2}, and add a [[launch]] that combines them",
        array.name, word, quote(array.amount)));
  }
  require_in(own.quantities({}), array.amount, own);
}

}  // namespace

void set_source(OwnCall& call, const OwnKernel& own, const std::string& path) {
  const std::filesystem::path source = std::filesystem::path(own.job).parent_path() / path;
  call.file = source.filename().string();
  call.source = load_own_source(own, source);
}

void require_quantity(const OwnKernel& own, const std::string& quantity) {
  require_in(own.quantities(own.space.default_config).on_gpu(1), quantity, own);
}

void set_axes(OwnKernel& own, const std::vector<std::string>& names) {
  if (names.empty() || names.size() > most_axes)
    throw bad_input(fmt::format("axes takes from 1 to {} names", most_axes));
  for (const std::string& name : names) {
    if (!can_name_axis(name) || is_among(name, words_in_use)) {
      throw bad_input(quote(name) + " cannot name an axis: exports or quantities need that word");
    }
    if (contains(own.space.parameters, name, &Parameter::name))
      throw bad_input(name + " is both an axis and a parameter");
    if (std::ranges::count(names, name) > 1) throw bad_input("two axes are named " + name);
  }
  own.axes = names;
}

void add_parameter(SpaceDefinition& space, const std::string& name,
                   const std::vector<std::string>& values) {
  if (!is_identifier(name) || is_among(name, "n arch cache dtype element_bytes in not and or"))
    throw bad_input(quote(name) + " cannot name a parameter. Keys of the job go above [space]");
  if (values.empty() || values.size() > SpaceRules::max_values)
    throw bad_input(fmt::format("{} needs from 1 to {} values", name, SpaceRules::max_values));
  if (space.parameters.size() == most_parameters)
    throw bad_input(fmt::format("a job may have at most {} parameters", most_parameters));
  std::set<Value> distinct;
  for (const std::string& text : values) distinct.insert(checked_value(name, text));
  if (distinct.begin()->index() != distinct.rbegin()->index())
    throw bad_input(name + " takes numbers or words, not both");
  space.parameters.push_back({name, {distinct.begin(), distinct.end()}});
  space.default_config.settings.push_back({name, parse_value(values.front())});
}

SpaceDefinition space_of_one_config() {
  SpaceDefinition space;
  add_parameter(space, "kernel", {"plain"});
  return space;
}

void add_argument(OwnKernel& own, Operand argument) {
  if (argument.is_symbol && is_cpp_name(argument.name)) {
    const std::string variable = std::exchange(argument.name, bare_name(argument.name));
    own.variables[argument.name] = variable;
  }
  if (!is_identifier(argument.name)) throw bad_input(quote(argument.name) + " is no name");
  if (contains(own.arguments, argument.name, &Operand::name))
    throw bad_input("two arguments are named " + argument.name);
  if (!argument.amount.empty()) {
    argument.is_scalar() || is_scratch(argument) ? require_quantity(own, argument.amount)
                                                 : require_length(own, argument);
  }
  if (argument.fill == Operand().fill) argument.fill = Operand::Fill::moderate;
  own.arguments.push_back(argument);
  if (own.arguments.size() > most_arguments ||
      std::ranges::count_if(own.arguments, &Operand::is_array) > most_own_arrays) {
    throw bad_input(fmt::format("a job may have at most {} arrays, and {} arguments in all",
                                most_own_arrays, most_arguments));
  }
}

void set_check(OwnKernel& own, const std::string& check) {
  own.check = check;
  const NamedFormula formula = check_formula(own);
  canonical(formula);  // Throws if it is over the limits.
  const std::vector<Operand> uses = signature_of(operands_of(formula));
  for (const Operand& each : own.arguments) {
    const bool is_used = contains(uses, each.name, &Operand::name);
    const Operand use = is_used ? uses[index_in(uses, each.name, &Operand::name)] : Operand();
    if (is_used && (is_scratch(each) || is_null(each))) {
      throw bad_input(fmt::format("the check cannot name {}, which is {}", each.name,
                                  is_null(each) ? "null" : "scratch"));
    }
    if (use.is_written() != each.is_written()) {
      throw bad_input(fmt::format(
          each.is_written() ? fmt::runtime("the check gives {} no value")
                            : fmt::runtime("the check assigns to {}, which is not out or inout"),
          each.name));
    }
    if (use.is_read() && !each.is_read())
      throw bad_input(fmt::format("the check reads {}, so make it inout", each.name));
    if (use.is_array() && !spans_all_axes(own, each)) {
      throw bad_input(
          fmt::format("the check names {}, so its length must be {}. Or use a reference", each.name,
                      join(own.axes, " * ")));
    }
    if (is_used && !each.amount.empty()) own.quantities({}).require(each.amount);
  }
  const std::vector<std::string> names = mapped(own.arguments, &Operand::name);
  for (const Operand& use : uses) {
    if (!contains(names, use.name)) throw unknown_word("argument", use.name, names);
  }
}

}  // namespace vectune
