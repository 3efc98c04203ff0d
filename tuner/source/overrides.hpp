#pragma once

// How a parameter takes the place of `#define TILE 16` or `constexpr int tile = 16`.

#include "tuner/source/tokens.hpp"

namespace vectune {

/// The names whose values in the source give way to a config's.
using Overrides = std::set<std::string, std::less<>>;

/// A place where the source gives a name a value that no macro could replace.
struct FixedValue {
  std::string_view name;
  std::string_view value;  ///< In the text. A `#define` may have none.
  bool is_macro = false;   ///< Else a constant.
};

/// A `#define` under a conditional that tests its name is not among them: it expects to be given a
/// value.
std::vector<FixedValue> fixed_values_in(const CodeTokens& tokens);

/// The macro that stands for such a value.
std::string override_macro(std::string_view name);

/// The text with that macro for each fixed value of the names. Every line keeps its number.
std::string overridden_text(std::string text, const Overrides& names);

}  // namespace vectune
