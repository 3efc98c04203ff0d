#include "tuner/families/own/declared_types.hpp"

#include <fmt/format.h>

#include "tuner/source/declarations.hpp"

namespace vectune {
namespace {

/// What an array points to, with a template parameter filled in. Empty if that is not known.
std::string element_named(const OwnKernel& own, std::size_t argument) {
  const std::string& kernel = own.call.launches.front().kernel;
  const KernelDeclaration* declared = find_declaration(own.call.source, kernel);
  if (declared == nullptr || !own.arguments[argument].is_array()) return "";
  const std::string& type = declared->parameters.at(argument).type;
  const std::size_t place = index_in(declared->template_parameters, type);
  if (place == declared->template_parameters.size() || !kernel.ends_with('>')) return type;
  const std::size_t first = kernel.find('<') + 1;
  const std::vector<std::string> given =
      split(kernel.substr(first, kernel.size() - first - 1), ',');
  return place < given.size() ? given[place] : "";
}

std::optional<Dtype> declared_dtype(const OwnKernel& own, std::size_t argument) {
  return dtype_named(element_named(own, argument));
}

}  // namespace

std::optional<Dtype> dtype_named(std::string_view type) {
  if (type.starts_with("std::")) type.remove_prefix(5);
  if (type.starts_with("__")) type.remove_prefix(2);
  for (std::size_t i = 0; is_built_in(static_cast<Dtype>(i)); ++i) {
    if (is_among(type, dtype_table[i].declared_as)) return static_cast<Dtype>(i);
  }
  return std::nullopt;
}

std::string scalar_type_named(std::string_view type) {
  if (const auto dtype = dtype_named(type)) return element_bytes(*dtype) > 2 ? name_of(*dtype) : "";
  for (const std::string& word : words_in(type)) {
    if (word == "long" || word == "size_t" || word == "ptrdiff_t" || word.ends_with("int64_t"))
      return "i64";
  }
  const bool is_unsigned = type == "unsigned" || type == "unsigned int" || type == "uint";
  return is_unsigned || type.ends_with("uint32_t") ? "i32" : "";
}

std::optional<Dtype> declared_dtype(const OwnKernel& own) {
  for (std::size_t i = 0; i < own.arguments.size(); ++i) {
    if (const auto dtype = declared_dtype(own, i); dtype && own.arguments[i].type.empty())
      return dtype;
  }
  return std::nullopt;
}

Dtype likely_dtype(const OwnKernel& own) {
  if (const auto declared = declared_dtype(own)) return *declared;
  if (own.macros.contains("dtype") || contains(words_in(own.call.launches.front().kernel), "dtype"))
    return Dtype::f16;
  const auto untyped = std::ranges::find_if(
      own.arguments, [](const Operand& each) { return each.is_array() && each.type.empty(); });
  if (untyped == own.arguments.end())
    return std::ranges::find_if(own.arguments, &Operand::is_written)->dtype(Dtype::f16);
  const std::string type = element_named(own, untyped - own.arguments.begin());
  if (type == "float2" || type == "float4") return Dtype::f32;
  if (type == "double2" || type == "double4") return Dtype::f64;
  throw bad_input(fmt::format("{} does not show what {} holds. Name the dtype",
                              own.call.launches.front().kernel, untyped->name));
}

void require_declared_dtype(const OwnKernel& own, Dtype dtype) {
  for (std::size_t i = 0; i < own.arguments.size(); ++i) {
    const Operand& array = own.arguments[i];
    if (const auto declared = declared_dtype(own, i); declared && declared != array.dtype(dtype)) {
      throw bad_input(fmt::format(
          "{} takes {} as {}, not as {}. Change the dtype, or give the argument type = \"{}\"",
          own.call.launches.front().kernel, array.name, name_of(*declared),
          name_of(array.dtype(dtype)), name_of(*declared)));
    }
  }
}

}  // namespace vectune
