#pragma once

#include <string>
#include <vector>

namespace vectune {

/// For each of the entries, what identifies its code in the PTX, with the functions that it calls
/// and the data that it reads. Names, comments, line numbers and all other code do not count. With
/// no entries given, those of every kernel.
std::vector<std::string> code_digests(std::string_view ptx,
                                      const std::vector<std::string>& entries);

}  // namespace vectune
