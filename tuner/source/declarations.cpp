#include "tuner/source/declarations.hpp"

#include "tuner/source/tokens.hpp"

namespace vectune {

bool declares_variable(const UserSource& source, std::string_view name) {
  constexpr std::string_view types =
      "auto bool double float int int32_t int64_t long short size_t uint32_t uint64_t unsigned";
  bool found = false;
  std::string_view before;
  for (const CodeToken& token : tokenize_code(source.device_text, "")) {
    if (token.part(0) == "ifndef" && token.part(1) == name) return false;
    found = found || (token.text == name && is_among(before, types));
    before = token.text;
  }
  return found;
}

bool has_unset_constant(const UserSource& source) {
  bool is_open = false;
  for (const CodeToken& token : tokenize_code(source.device_text, "")) {
    if (is_open && token.text == ";") return true;
    is_open = token.text == "__constant__" || (is_open && token.text != "=" && token.text != "{");
  }
  return false;
}

}  // namespace vectune
