#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vectune {

/// The words of the first command in `text`, as a shell splits them. Nothing is expanded or run:
/// what would be, such as `$(FLAGS)`, is bad input.
std::vector<std::string> shell_words(std::string_view text);

/// The text as one word for a shell, in quotes if it needs them.
std::string shell_word(std::string_view text);

}  // namespace vectune
