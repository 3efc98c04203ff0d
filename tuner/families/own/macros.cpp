#include "tuner/families/own/macros.hpp"

#include <fmt/format.h>

#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/binding.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

bool mentions(const std::vector<std::string>& texts, const std::string& name) {
  return contains(words_in(join(texts, " ")), name);
}

std::vector<std::string> template_arguments(const OwnCall& call) {
  return mapped(call.launches, [](const OwnLaunch& launch) {
    return launch.kernel.substr(std::min(launch.kernel.find('<'), launch.kernel.size()));
  });
}

std::vector<std::string> quantities_in(const OwnKernel& own) {
  std::vector<std::string> texts = mapped(own.arguments, &Operand::amount);
  for (const OwnLaunch& launch : own.call.launches) {
    append(texts, launch.block);
    append(texts, launch.grid);
    texts.push_back(launch.shared);
  }
  return texts;
}

void choose_for(OwnCall& call, OwnKernel& own, const std::vector<std::string>& parameters) {
  const UserSource& source = call.source;
  const auto is_open = [&](const std::string& name) {
    return source.identifiers.contains(name) && !mentions(template_arguments(own.call), name);
  };
  if (is_open("dtype") && !source.macros.contains("dtype")) call.macros.insert("dtype");
  const std::vector<FixedValue> fixed = fixed_values_in(tokenize_code(source.device_text, ""));
  for (const std::string& name : filtered(parameters, is_open)) {
    const auto values = filtered(fixed, [&](const FixedValue& each) { return each.name == name; });
    if (!values.empty()) call.overrides.insert(name);
    if (const std::string doubt = doubt_about_parameter(source, name); !doubt.empty())
      add_once(own.notes,
               fmt::format("in {}, the parameter {} {}", one_line(call.file), name, doubt));
    if (contains(values, true, &FixedValue::is_macro) ||
        (values.empty() && !declares_variable(source, name)))
      call.macros.insert(name);
  }
  if (!call.overrides.empty()) call.source = load_own_source(own, source.path, call.overrides);
}

}  // namespace

void choose_macros(OwnKernel& own) {
  const bool has_space =
      !own.job.empty() && own.space.default_config != space_of_one_config().default_config;
  const auto parameters =
      has_space ? mapped(own.space.parameters, &Parameter::name) : std::vector<std::string>();
  choose_for(own.call, own, parameters);
  if (own.reference) choose_for(*own.reference, own, parameters);
  for (const std::string& name : parameters) {
    if (own.call.macros.contains(name) || own.call.overrides.contains(name) ||
        mentions(template_arguments(own.call), name) || mentions(quantities_in(own), name))
      continue;
    throw bad_input(
        own.call.source.identifiers.contains(name)
            ? fmt::format("{} declares {} as a variable, which no parameter can set, and the "
                          "launch does not use it",
                          own.call.file, name)
            : fmt::format("neither {} nor the launch uses the parameter {}", own.call.file, name));
  }
}

std::vector<Macro> macros_of(const OwnCall& call, const Config& config, Dtype dtype) {
  std::vector<Macro> macros;
  if (call.macros.contains("dtype")) macros.push_back({"dtype", cuda_type(dtype)});
  for (const auto& [name, value] : config.settings) {
    const bool overrides = call.overrides.contains(name);
    if (overrides) macros.push_back({override_macro(name), to_string(value)});
    if (call.macros.contains(name))
      macros.push_back({name, overrides ? override_macro(name) : to_string(value)});
  }
  return macros;
}

bool takes_dtype(const OwnKernel& own) {
  return own.call.macros.contains("dtype") || mentions(template_arguments(own.call), "dtype");
}

}  // namespace vectune
