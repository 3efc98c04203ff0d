#include "tuner/jit/log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/text.hpp"
#include "tuner/cuda/nvrtc.hpp"

namespace vectune {
namespace {

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The word alone would match a file's name, or a line of source that a warning quotes.
bool is_error(const std::string& line) {
  return holds(line, "): error") || holds(line, " error: ") || holds(line, "error   :") ||
         holds(line, "fatal   :") || holds(line, "): catastrophic error");
}

bool is_users_file(const std::string& file, const CompileUnit& unit) {
  return (unit.nvcc && unit.nvcc->tree->names.contains(file)) ||
         holds(unit.source, fmt::format(" \"{}\"\n", file));  // In a #line directive.
}

}  // namespace

std::string first_error(const std::string& log, const CompileUnit& unit) {
  const std::vector<std::string> lines = split(log, '\n');
  const auto found = std::find_if(lines.begin(), lines.end(), is_error);
  if (found == lines.end()) return one_line(trim(log));
  std::string error = one_line(*found);
  const std::string file = error.substr(0, error.rfind('(', error.find("): ")));

  if (file == name_map_file) {
    return fmt::format("cannot find or instantiate {}{}", join(unit.kernels, " or "),
                       error.substr(error.find(": ", error.find("error"))));
  }
  if (!unit.is_users || is_users_file(file, unit)) return error;
  if (holds(error, "open source file")) {
    return error +
           ". Install the toolkit's headers beside NVRTC, or name a whole toolkit in CUDA_HOME";
  }
  // A template's error is followed by its instantiations, each "at line 12 of my.cu".
  for (auto line = found + 1; line != lines.end() && !is_error(*line); ++line) {
    const std::size_t at = line->rfind(" at line ");
    const std::size_t of = line->find(" of ", at);
    if (of != std::string::npos && is_users_file(line->substr(of + 4), unit)) {
      return fmt::format("{}({}): in {}", line->substr(of + 4), line->substr(at + 9, of - at - 9),
                         error);
    }
  }
  return error;
}

}  // namespace vectune
