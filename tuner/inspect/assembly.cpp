#include "tuner/inspect/assembly.hpp"

#include <algorithm>
#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr auto npos = std::string_view::npos;

struct Function {
  std::string text;
  bool is_kernel = false;
};
using Functions = std::map<std::string, Function, std::less<>>;

/// Takes off `text` all up to the first of `ends`, and that character too.
std::string_view take(std::string_view& text, std::string_view ends) {
  const std::string_view piece = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// The name in ".visible .entry name(" or ".func (.param .b32 result) name(", or else empty.
std::string_view declared_name(std::string_view line) {
  for (std::string_view word = "."; word.starts_with('.');) {
    line = trim(line);
    word = take(line, " \t");
    if (word != ".entry" && word != ".func") continue;
    if (trim(line).starts_with('(')) take(line, ")");
    line = trim(line);
    return take(line, "( \t;");
  }
  return {};
}

Functions ptx_functions(std::string_view module) {
  Functions functions;
  Function* open = nullptr;
  std::ptrdiff_t depth = 0;
  while (!module.empty()) {
    const std::string_view line = take(module, "\n");
    const std::string_view code = line.substr(0, line.find("//"));
    if (const std::string_view name = declared_name(code); !name.empty()) {
      open = &(functions[std::string(name)] = {.is_kernel = code.find(".entry") != npos});
      depth = 0;
    }
    if (open == nullptr) continue;
    open->text.append(line) += '\n';
    const auto closed = std::count(code.begin(), code.end(), '}');
    depth += std::count(code.begin(), code.end(), '{') - closed;
    if (depth == 0 && (closed > 0 || trim(code).ends_with(';'))) open = nullptr;
  }
  return functions;
}

Functions sass_functions(std::string_view module) {
  Functions functions;
  Function* open = nullptr;
  while (!module.empty()) {
    const std::string_view line = take(module, "\n");
    std::string_view code = trim(line);
    if (code.starts_with(".section\t") || code.starts_with(".section ")) {
      const std::size_t at = code.find(".text.");
      code.remove_prefix(at == npos ? 0 : at + 6);
      open = at == npos ? nullptr : &functions[std::string(take(code, ","))];
    } else if (open != nullptr && code.find("STO_CUDA_ENTRY") != npos) {
      open->is_kernel = true;
    } else if (open != nullptr && (code.starts_with("/*") || code.ends_with(':'))) {
      if (!code.starts_with(".text.") && !code.ends_with(" NOP;")) open->text.append(line) += '\n';
    }
  }
  return functions;
}

void append_with_callees(const Functions& functions, const Function& function,
                         std::set<const Function*>& seen, std::string& text) {
  if (!seen.insert(&function).second) return;
  text += function.text;
  if (function.text.find("call") == npos && function.text.find("CALL") == npos) return;
  for (std::string_view rest = function.text; !rest.empty();) {
    const auto callee = functions.find(take(rest, " \t\n,;()"));
    if (callee != functions.end() && !callee->second.is_kernel)
      append_with_callees(functions, callee->second, seen, text);
  }
}

}  // namespace

bool Statement::has(std::string_view part) const {
  return std::find(parts.begin(), parts.end(), part) != parts.end();
}

std::map<std::string, std::string> kernel_texts(AssemblyLanguage language,
                                                std::string_view module) {
  const Functions functions =
      language == AssemblyLanguage::ptx ? ptx_functions(module) : sass_functions(module);
  std::map<std::string, std::string> texts;
  for (const auto& [symbol, function] : functions) {
    std::set<const Function*> seen;
    if (function.is_kernel) append_with_callees(functions, function, seen, texts[symbol]);
  }
  return texts;
}

std::vector<Statement> instructions_of(AssemblyLanguage language, std::string_view text) {
  std::vector<Statement> all;
  int stretch = 0;
  while (!text.empty()) {
    std::string_view line = take(text, "\n");
    line = trim(line.substr(0, line.find("//")));
    if (line.ends_with(':')) ++stretch;
    if (language == AssemblyLanguage::sass) take(line, " \t");  // The address.
    // Inline PTX may put several statements on a line, in braces, or one on several lines.
    while (!line.empty()) {
      std::string_view statement = take(line, ";");
      statement.remove_prefix(std::min(statement.find_first_not_of("{} \t"), statement.size()));
      Statement instruction{.stretch = stretch};
      if (statement.starts_with('@')) instruction.guard = take(statement, " \t");
      statement = trim(statement);
      const std::string_view opcode = take(statement, " \t");
      const bool is_call_argument = statement.empty() && opcode != "ret" && opcode != "EXIT";
      if (is_call_argument || opcode.empty() || std::isalpha(opcode.front() & 255) == 0) continue;
      instruction.parts = split(opcode, '.');
      instruction.operands = trim(statement);
      if (lowercase(instruction.name()) == "bra") ++stretch;
      all.push_back(std::move(instruction));
    }
  }
  return all;
}

}  // namespace vectune
