#pragma once

// Asks the compiler about a kernel's types.

#include <cstdint>
#include <string>
#include <vector>

namespace vectune {

/// The CUDA that questions and checks of types use. It goes before the user's code and macros.
std::string type_templates();

/// A kernel that only has a name, from which `answers_in` reads the types or numbers that a C++
/// type lists. That is a `vectune_list<...>`, `vectune_parameters(&KERNEL)` or
/// `vectune_alignments(&KERNEL)`.
std::string question(const std::string& expression);
std::vector<std::string> answers_in(const std::string& lowered_question);
/// A number is listed as an array of that length.
std::uint64_t length_of(const std::string& answer);

}  // namespace vectune
