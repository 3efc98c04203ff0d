#include "tuner/codegen/source_text.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long main mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed size_t sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq ";

// Python's keywords, macros of the usual headers, and what exports declare beside the arguments.
constexpr std::string_view other_taken_names =
    " as assert async await def del elif except finally from global import in is lambda nonlocal"
    " pass raise with yield I complex errno linux stderr stdin stdout typeof unix n stream torch"
    " workspace ";

// Of the headers that an export includes. Most of those in capitals are left to a warning.
constexpr std::string_view macros_and_types =
    " alloca assert assert_perror be16toh be32toh be64toh cudaError_t cudaStream_t cudaSuccess "
    "errno"
    " htobe16 htobe32 htobe64 htole16 htole32 htole64 isascii issubnormal le16toh le32toh le64toh"
    " linux math_errhandling offsetof stderr stdin stdout strdupa strndupa toascii unix EOF "
    "INFINITY"
    " NAN NULL ";

/// Macros and the templates' types have capitals, and reserved names begin with '_'.
bool is_free(const std::string& name) {
  return (name.size() == 1 || name == lowercase(name)) && !name.starts_with('_') &&
         !is_among(name, cpp_keywords) && !is_among(name, other_taken_names);
}

}  // namespace

void require_function_name(std::string_view name) {
  if (!is_identifier(name) || name.starts_with("__") || is_among(name, cpp_keywords)) {
    throw bad_input(
        quote(name) +
        " cannot name a function: use letters, digits and '_', and no word that C++ reserves");
  }
  if (is_among(name, macros_and_types))
    throw bad_input(quote(name) + " cannot name a function: C's or CUDA's headers have taken it");
}

bool can_name_axis(std::string_view name) {
  return is_identifier(name) && !name.starts_with('_') && !name.ends_with('_') &&
         !is_among(name, cpp_keywords) && !is_among(name, "None True False NULL EOF") &&
         (name == "n" || !is_among(name, other_taken_names));
}

std::vector<std::string> parameter_names(const Op& op) {
  std::vector<std::string> names;
  for (const Operand& operand : op.signature) {
    std::string name = operand.name;
    if (!is_free(name) || contains(op.axes, name)) {
      do name.insert(0, "arg_");
      while (contains(op.signature, name, &Operand::name) || contains(names, name) ||
             contains(op.axes, name));
    }
    names.push_back(name);
  }
  return names;
}

std::vector<std::string> in_kernel_order(const Op& op, const std::vector<std::string>& names,
                                         bool (Operand::*has_role)() const) {
  return mapped(filtered(op.operands, has_role), [&](const Operand& each) {
    return names.at(index_in(op.signature, each.name, &Operand::name));
  });
}

std::string entry_name(const std::string& name, std::size_t launch) {
  return launch == 0 ? name : fmt::format("{}_{}", name, launch + 1);
}

std::string comment(const std::vector<std::string>& lines, const std::string& marker) {
  std::string text;
  for (const std::string& line : lines) {
    std::string safe = marker + ' ' + one_line(line);
    safe.erase(safe.find_last_not_of(" \\") + 1);
    text += safe + '\n';
  }
  return text;
}

void refuse_lines_with(std::string_view text, std::string_view word, std::string_view why) {
  for (const std::string& line : split(text, '\n')) {
    if (lowercase(line).find(word) != std::string::npos)
      throw bad_input(fmt::format("{}, and the export would hold {}", why, quote(line)));
  }
}

}  // namespace vectune
