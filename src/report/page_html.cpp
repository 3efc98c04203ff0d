#include "src/report/page_html.hpp"

#include <sstream>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// Only "</script" and "<!--" mean anything in a script element, and JSON has '<' only in strings.
void append_data(std::string_view json, std::string& page) {
  for (const char c : json) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page += '\n';
}

const std::string& part(const Templates& templates, const std::string& name) {
  try {
    return templates.text(name);
  } catch (const std::out_of_range&) {
    throw bad_input("report.html includes the unknown file " + quote(name));
  }
}

}  // namespace

std::string page_html(const Templates& templates, std::string_view json) {
  constexpr std::string_view include = "@include ";
  std::string page;
  std::istringstream lines(templates.text("report.html"));
  for (std::string line; std::getline(lines, line);) {
    const std::string_view text = trim(line);
    if (text == "@data") {
      append_data(json, page);
    } else if (text.starts_with(include)) {
      page += part(templates, std::string(text.substr(include.size())));
    } else {
      page += line + '\n';
    }
  }
  return page;
}

}  // namespace vectune
