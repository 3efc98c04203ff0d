#pragma once

#include "tuner/families/request.hpp"
#include "tuner/lang/toml_values.hpp"

namespace vectune {

/// The keys that say what to tune, in a job for any op.
inline const std::vector<std::string> problem_keys = {"dtype", "sizes",  "shapes",
                                                      "cache", "budget", "constraints"};

/// What a family makes an op of. Its errors name the file and the line.
struct JobFile {
  std::string path;
  const toml::table& table;
  OpRequest request;                  ///< From the file and the flags.
  std::optional<std::string> kernel;  ///< These two are flags, which override the file.
  std::optional<std::string> compiler_flags;
  std::vector<Dtype> dtypes;  ///< If the file or the flags name any.
  std::optional<std::filesystem::path> cache_folder;
  DataFlags data;
};

}  // namespace vectune
