#pragma once

// The text of PTX, and of SASS as nvdisasm prints it.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace vectune {

enum class AssemblyLanguage { ptx, sass };

struct Statement {
  std::string guard;               ///< "@!P0", or empty.
  std::vector<std::string> parts;  ///< Of the opcode: "LDG", "E", "128".
  std::string operands;
  int stretch = 0;  ///< The same for instructions with no label or branch between them.

  const std::string& name() const { return parts.front(); }
  bool has(std::string_view part) const;
};

/// Each kernel's text by its symbol, followed by that of the functions that it calls.
std::map<std::string, std::string> kernel_texts(AssemblyLanguage language, std::string_view module);

std::vector<Statement> instructions_of(AssemblyLanguage language, std::string_view text);

}  // namespace vectune
