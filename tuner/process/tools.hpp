#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vectune {

/// A private temporary folder, which goes with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string file(const std::string& name) const { return folder_ / name; }

 private:
  std::filesystem::path folder_;
};

struct ToolOutput {
  bool succeeded = false;
  std::string text;    ///< Standard output.
  std::string errors;  ///< Standard error.
};

/// Runs one of the toolkit's programs, from PATH, CUDA_HOME or /usr/local/cuda. Nothing if it is in
/// none of them. If a folder is given, it runs there, and leaves nothing elsewhere.
std::optional<ToolOutput> run_tool(const std::string& name, std::vector<std::string> arguments,
                                   const std::filesystem::path& folder = {});

}  // namespace vectune
