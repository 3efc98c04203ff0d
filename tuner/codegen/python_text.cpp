#include "tuner/codegen/python_text.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "tuner/codegen/source_text.hpp"

namespace vectune {
namespace {

/// Python's keywords, then the imports and builtins of runtime.py, which a function would hide.
/// All that the file defines itself starts with '_'.
constexpr std::string_view python_reserved =
    " False None True and as assert async await break class continue def del elif else except"
    " finally for from global if import in is lambda nonlocal not or pass raise return try while"
    " with yield ctypes functools math struct sys torch typing ImportError OSError MemoryError"
    " NotImplementedError OverflowError RuntimeError TypeError ValueError bool bytes dict enumerate"
    " float getattr hasattr int isinstance len list map max min next object range str tuple type"
    " zip ";

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr std::size_t bytes_per_line = 75;
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::string_view group = bytes.substr(i, 3);
    unsigned bits = 0;
    for (std::size_t k = 0; k < 3; ++k)
      bits = bits << 8 | (k < group.size() ? static_cast<std::uint8_t>(group[k]) : 0U);
    if (i % bytes_per_line == 0) text += '\n';
    for (std::size_t k = 0; k < 4; ++k)
      text += k <= group.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
  }
  return text + '\n';
}

/// A blank line follows a file's imports. Those with `from` are of the other files.
struct PythonFile {
  explicit PythonFile(const std::string& text) {
    const std::size_t first = text.find("\nimport ");
    const std::size_t blank = text.find("\n\n", text.rfind("\nimport "));
    if (blank == std::string::npos) throw bad_input("a torch template must start with imports");
    opening = text.substr(0, first + 1);
    for (const std::string& line : split(text.substr(first, blank - first), '\n')) {
      if (line.starts_with("import ") && line != "import torch") imports.push_back(line);
    }
    code = trim(text.substr(blank));
  }

  std::string opening;
  std::vector<std::string> imports;  ///< But for torch.
  std::string code;
};

}  // namespace

void require_python_name(std::string_view name, std::string_view taken) {
  if (!is_identifier(name) || name.starts_with('_') || is_among(name, python_reserved) ||
      is_among(name, taken)) {
    throw bad_input(quote(name) +
                    " cannot name the function: start with a letter, go on with letters, digits"
                    " and '_', and use no word that Python or the exported file needs");
  }
}

std::string escaped(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool may_close = c == '"' && (i + 1 == text.size() || text[i + 1] == '"');
    if (c == '\\' || may_close) result += '\\';
    const bool is_plain = c == '\n' || (c >= ' ' && c <= '~');
    result += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<std::uint8_t>(c));
  }
  return result;
}

std::string tuple_of(const std::vector<std::string>& items) {
  return fmt::format("({}{})", join(items, ", "), items.size() == 1 ? "," : "");
}

std::string list_of_strings(const std::vector<std::string>& names) {
  return names.empty() ? "[]" : fmt::format(R"(["{}"])", join(names, R"(", ")"));
}

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
               reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  return base64(std::string_view(packed).substr(0, size));
}

PythonNames python_names(const Op& op) {
  constexpr auto write_only = Operand::Role::out;
  std::vector<std::string> names = parameter_names(op);
  if (std::ranges::count(op.signature, write_only, &Operand::role) != 1) return {names};
  std::string unused = "out";
  while (contains(names, unused)) unused += '_';
  std::ranges::replace(names, std::string("out"), unused);
  const auto only = std::ranges::find(op.signature, write_only, &Operand::role);
  names[only - op.signature.begin()] = "out";
  return {names, only->name == "out" ? "" : fmt::format(", where {} is `out`", only->name)};
}

PythonSignature::PythonSignature(std::vector<Operand> operands,
                                 const std::function<bool(const Operand&)>& is_optional,
                                 const std::function<std::string(const Operand&)>& name_for)
    : optional(filtered(operands, is_optional)) {
  std::erase_if(operands, is_optional);
  parameters = mapped(operands, name_for);
  for (const Operand& each : optional) parameters.push_back(name_for(each) + "=None");
  append(operands, optional);
  returned = filtered(operands, &Operand::is_written);
}

std::string python_runtime(const Templates& templates, const std::vector<std::string>& files) {
  std::vector<PythonFile> parts = {PythonFile(templates.text("calls.py")),
                                   PythonFile(templates.text("driver.py"))};
  for (const std::string& file : files) parts.emplace_back(templates.text(file));
  std::vector<std::string> imports;
  for (const PythonFile& part : parts) {
    for (const std::string& line : part.imports) add_once(imports, line);
  }
  std::ranges::sort(imports);
  return fmt::format("{}{}\n\nimport torch\n\n{}\n", parts[2].opening, join(imports, "\n"),
                     join(mapped(parts, &PythonFile::code), "\n\n\n"));
}

std::string python_module(const std::vector<Function>& functions, const std::string& name,
                          const std::function<std::string(std::string_view id)>& code,
                          const std::vector<std::string>& notes) {
  // Python looks for an encoding in the first two lines, so they hold none of the user's text.
  std::vector<std::string> lines = {"Written by vectune " VECTUNE_VERSION ".", ""};
  for (const Function& function : functions) {
    lines.push_back(fmt::format("{} for {}:", name, facts_of(function.dtype()).torch_name));
    for (const std::string& line : function.provenance()) lines.push_back("  " + line);
    lines.emplace_back();
  }
  append(lines, notes);
  if (notes.empty()) lines.pop_back();
  return comment(lines, "#") + '\n' + code(fingerprint(code("")));
}

}  // namespace vectune
