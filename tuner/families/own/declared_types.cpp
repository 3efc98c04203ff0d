#include "tuner/families/own/declared_types.hpp"

#include <fmt/format.h>

#include "tuner/families/own/macros.hpp"
#include "tuner/families/own/type_questions.hpp"
#include "tuner/families/own/unit.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

/// From a demangled type, such as "float const*" or "float const (*) [4]".
DeclaredParameter parameter_of(std::string type) {
  DeclaredParameter parameter;
  const std::size_t after_template = type.rfind('>') + 1;
  if (const std::size_t end = type.find_first_of("*[", after_template); end != std::string::npos) {
    parameter.is_pointer = true;
    const bool points_to_pointers = type.find('*', end + 1) != std::string::npos;
    type.erase(end);
    if (type.ends_with('(')) type.pop_back();
    if (points_to_pointers) type += '*';
  }
  parameter.type = trim(type);
  for (const std::string_view qualifier : {" volatile", " const", " volatile"}) {
    if (!parameter.type.ends_with(qualifier)) continue;
    parameter.is_const |= qualifier == " const";
    parameter.type.erase(parameter.type.size() - qualifier.size());
  }
  return parameter;
}

}  // namespace

DeclaredTypes declared_in_text(const OwnKernel& own, const OwnCall& call, Dtype dtype) {
  DeclaredTypes declared;
  for (const std::string& kernel : kernel_names(call, own.space.default_config, dtype)) {
    auto& parameters = declared.launches.emplace_back();
    const KernelDeclaration* found = find_declaration(call.source, kernel);
    if (found == nullptr) continue;
    const std::size_t first = kernel.find('<') + 1;
    const auto given = kernel.ends_with('>')
                           ? split(kernel.substr(first, kernel.size() - first - 1), ',')
                           : std::vector<std::string>();
    for (DeclaredParameter& each : parameters.emplace(found->parameters)) {
      const std::size_t place = index_in(found->template_parameters, each.type);
      if (place < std::min(found->template_parameters.size(), given.size()))
        each.type = given[place];
      if (each.type == "dtype" && call.macros.contains("dtype")) each.type = cuda_type(dtype);
    }
  }
  return declared;
}

DeclaredTypes ask_compiler(Compiler& compiler, const OwnKernel& own, const OwnCall& call,
                           Dtype dtype) {
  const Config& config = own.space.default_config;
  auto questions = mapped(kernel_names(call, config, dtype), [](const std::string& kernel) {
    return question(fmt::format("vectune_parameters(&{})", kernel));
  });
  for (const std::string& name : variable_names(own, call, dtype))
    questions.push_back(
        question(fmt::format("vectune_list<decltype({0}), char[sizeof {0}]>()", name)));
  CompileUnit unit = file_unit(own, call, macros_of(call, config, dtype), questions, {});
  const Built built = compiler.build_each({unit}).front();

  DeclaredTypes declared = declared_in_text(own, call, dtype);
  declared.is_from_compiler = built.module != nullptr;
  declared.error = built.error;
  for (std::size_t i = 0; i < built.entries.size(); ++i) {
    const std::vector<std::string> answers = answers_in(built.entries[i]);
    if (i >= call.launches.size()) {
      declared.constants.push_back({parameter_of(answers.at(0)).type, length_of(answers.at(1))});
      continue;
    }
    // Only the text has the names.
    const std::vector<DeclaredParameter> named =
        declared.launches[i].value_or(std::vector<DeclaredParameter>());
    std::vector<DeclaredParameter>& parameters =
        declared.launches[i].emplace(mapped(answers, parameter_of));
    for (std::size_t k = 0; named.size() == parameters.size() && k < named.size(); ++k)
      parameters[k].name = named[k].name;
  }
  return declared;
}

std::optional<Dtype> dtype_named(std::string_view type) {
  if (type.starts_with("std::")) type.remove_prefix(5);
  if (type.starts_with("__")) type.remove_prefix(2);
  std::vector<std::string> words = split(type, ' ');
  const bool is_unsigned = std::erase(words, "unsigned") > 0;
  std::erase(words, "signed");
  if (words.size() > 1) std::erase(words, "int");
  if (words.empty()) words = {"int"};
  if (words.front() != words.back()) return std::nullopt;
  const auto names = [&](const DtypeFacts& facts) {
    return !words.front().empty() && is_among(words.front(), facts.declared_as);
  };
  const auto* found = std::ranges::find_if(dtype_table, names);
  if (found == dtype_table.end()) return std::nullopt;
  return is_unsigned ? parse_dtype(fmt::format("u{}", 8 * found->bytes))
                     : static_cast<Dtype>(found - dtype_table.begin());
}

std::optional<Dtype> dtype_suggested_by(std::string_view type) {
  if (const auto dtype = dtype_named(type)) return dtype;
  const std::string_view element = type.substr(0, type.find_first_of("1234"));
  return is_among(element, "float double") ? dtype_named(element) : std::nullopt;
}

}  // namespace vectune
