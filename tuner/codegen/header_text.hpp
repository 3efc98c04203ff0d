#pragma once

// What the headers of built-in ops share.

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace vectune {

/// Lines of the comment at the top. `overlap` says which overlap with an output is refused.
std::vector<std::string> header_promises(std::string_view overlap);

/// `code` goes into a namespace that is named by the content, so that two different exports share
/// no symbol. `functions` gets that name, and gives the public functions.
std::string header_text(const std::string& introduction, std::set<std::string_view> includes,
                        const std::string& code,
                        const std::function<std::string(const std::string& detail)>& functions);

}  // namespace vectune
