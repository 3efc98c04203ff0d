#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace vectune {

struct Macro {
  std::string name;  ///< With its parameters, if it takes any.
  std::string value;

  std::string identifier() const { return name.substr(0, name.find('(')); }
};

/// What a user's nvcc or NVRTC flags mean for device code.
struct CompilerFlags {
  std::vector<std::string> options;  ///< In NVRTC's spelling, with no macro, folder or target.
  std::vector<Macro> macros;
  std::vector<std::filesystem::path> include_folders;
  int arch = 0;                           ///< The newest target that they name, or 0.
  std::string arch_suffix;                ///< The "a" or "f" of that target, if it has one.
  std::vector<std::string> pre_includes;  ///< Headers to read before the source.
  std::filesystem::path base;             ///< The folder that those are sought in first.
  std::vector<std::string> nvcc_options;  ///< Those that matter to nvcc alone.
};

/// "-arch=sm_90a". Only for flags with a suffix.
inline std::string special_target(const CompilerFlags& flags) {
  return "-arch=sm_" + std::to_string(flags.arch) + flags.arch_suffix;
}

/// Reads flags as a shell would split them, perhaps a whole pasted nvcc command. Flags that do not
/// affect device code are dropped, and relative folders start at `base`. Throws bad input for a
/// flag that it does not know.
CompilerFlags parse_flags(std::string_view text, const std::filesystem::path& base);

}  // namespace vectune
