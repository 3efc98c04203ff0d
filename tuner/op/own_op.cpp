#include "tuner/op/own_op.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

std::vector<Argument> arguments_of(const OwnKernel& own) {
  std::vector<Argument> read_only;
  std::vector<Argument> scalars;
  std::vector<Argument> written;
  int inputs = 0;
  for (const OwnArgument& each : own.arguments) {
    Argument argument{each.name};
    if (each.read) argument.input = inputs++;
    if (each.written) argument.output = static_cast<int>(written.size());
    if (!each.is_array()) argument.scalar = static_cast<int>(scalars.size());
    if (each.is_array() || each.amount.empty())
      (each.written ? written : each.read ? read_only : scalars).push_back(argument);
  }
  read_only.insert(read_only.end(), scalars.begin(), scalars.end());
  read_only.insert(read_only.end(), written.begin(), written.end());
  return read_only;
}

bool is_checked(const OwnKernel& own, const OwnArgument& argument) {
  return std::ranges::count(words_of(own.check), argument.name) > 0;
}

/// What an array points to, with a template parameter filled in. Empty if that is not known.
std::string element_named(const OwnKernel& own, std::size_t argument) {
  const std::string& kernel = own.launch.kernel;
  const KernelDeclaration* declared = find_declaration(own.source, kernel);
  if (declared == nullptr || !own.arguments[argument].is_array()) return "";
  const std::string& type = declared->parameters.at(argument).type;
  const std::size_t place = std::ranges::find(declared->template_parameters, type) -
                            declared->template_parameters.begin();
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

Op own_op(OwnKernel own) {
  std::string kernel = own.launch.kernel;
  std::erase_if(kernel, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::string name = kernel.substr(0, kernel.find('<'));
  const std::string key = fmt::format("kernel {} in {}", kernel, own.file);
  Op op{.kind = Op::Kind::own,
        .key = key,
        .title = key,
        .name = name.substr(name.rfind(':') + 1),
        .text = own.check,
        .arguments = arguments_of(own),
        .formula = own.check.empty() ? Formula() : check_op(own).formula};
  op.own = std::make_shared<const OwnKernel>(std::move(own));
  register_op(op);
  return op;
}

bool is_own_op(std::string_view key) { return key.starts_with("kernel "); }

Op check_op(const OwnKernel& own) {
  std::vector<std::string> scalars;
  for (const OwnArgument& each : own.arguments) {
    if (!each.is_array() && is_checked(own, each)) scalars.push_back(each.name);
  }
  return expression_op(own.check, scalars, false);
}

Dtype check_dtype(const OwnKernel& own, Dtype dtype) {
  const bool is_whole = std::ranges::all_of(own.arguments, [&](const OwnArgument& each) {
    return !each.is_array() || !is_checked(own, each) || dtype_of(each, dtype) == Dtype::i32;
  });
  return is_whole ? Dtype::i32 : Dtype::f64;
}

std::optional<Dtype> dtype_named(std::string_view type) {
  if (type.starts_with("std::")) type.remove_prefix(5);
  if (type.starts_with("__")) type.remove_prefix(2);
  if (type == "half" || type == "half2") return Dtype::f16;
  if (type == "nv_bfloat16" || type == "nv_bfloat162") return Dtype::bf16;
  if (type == "float") return Dtype::f32;
  if (type == "double") return Dtype::f64;
  if (type == "int" || type == "int32_t") return Dtype::i32;
  return std::nullopt;
}

std::string scalar_type_named(std::string_view type) {
  if (const auto dtype = dtype_named(type)) return element_bytes(*dtype) > 2 ? name_of(*dtype) : "";
  for (const std::string& word : words_of(type)) {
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
  if (own.macros.contains("dtype") || std::ranges::count(words_of(own.launch.kernel), "dtype") > 0)
    return Dtype::f16;
  const auto untyped = std::ranges::find_if(
      own.arguments, [](const OwnArgument& each) { return each.is_array() && each.type.empty(); });
  if (untyped == own.arguments.end())
    return dtype_of(*std::ranges::find_if(own.arguments, &OwnArgument::written), Dtype::f16);
  const std::string type = element_named(own, untyped - own.arguments.begin());
  if (type == "float2" || type == "float4") return Dtype::f32;
  if (type == "double2" || type == "double4") return Dtype::f64;
  throw bad_input(fmt::format("{} does not show what {} holds. Name the dtype", own.launch.kernel,
                              untyped->name));
}

void require_own_dtype(const OwnKernel& own, Dtype dtype) {
  for (std::size_t i = 0; i < own.arguments.size(); ++i) {
    const OwnArgument& array = own.arguments[i];
    if (const auto declared = declared_dtype(own, i);
        declared && declared != dtype_of(array, dtype)) {
      throw bad_input(fmt::format(
          "{} takes {} as {}, not as {}. Change the dtype, or give the argument type = \"{}\"",
          own.launch.kernel, array.name, name_of(*declared), name_of(dtype_of(array, dtype)),
          name_of(*declared)));
    }
  }
  if (!own.check.empty()) require_dtype(check_op(own), check_dtype(own, dtype));
}

}  // namespace vectune
