// The input is a user's .cu file. A first line that starts with "//!" holds its compiler flags.

#include "tests/fuzz/support.hpp"
#include "tuner/source/compile_unit.hpp"
#include "tuner/source/declarations.hpp"

namespace vectune {

void fuzz(std::string_view input) {
  [[maybe_unused]] static const auto header =
      scratch_file("once.h", "#pragma once\n#include \"my.cu\"\nconstexpr int tile = 32;\n");
  const std::string_view line =
      input.starts_with("//!") ? input.substr(3, input.find('\n') - 3) : "";
  accepts([&] {
    const CompilerFlags flags = parse_flags(line, scratch_folder());
    const UserSource source = load_source(scratch_file("my.cu", input), flags);
    // These only read and join text.
    compile_unit(source, flags, {{"T", "__half"}}, {"k"}, nullptr);
    declares_variable(source, "tile");
    doubt_about_parameter(source, "tile");
    unset_constants(source);
    overridden_text(source.device_text, {"tile"});
  });
}

}  // namespace vectune
