// The guards around toml++ alone, which gets through many more inputs than whole jobs do.

#include "tests/fuzz/support.hpp"
#include "tuner/lang/toml.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  try {
    parse_toml(input);
  } catch (const toml::parse_error& error) {
    require_that(error.source().begin.line > 0, "a fault has a line", error.description());
  }
}

}  // namespace vectune
