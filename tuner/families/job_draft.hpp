#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vectune {

/// Starts a comment on what a draft could not know.
inline constexpr std::string_view guess_mark = "# GUESS:";

std::size_t guesses_in(std::string_view job_text);

struct DraftRequest {
  std::filesystem::path file;
  std::optional<std::string> kernel;  ///< Else the file's only one.
  std::string flags;
  std::filesystem::path job_folder;  ///< The job's paths start there.
  std::filesystem::path cache_folder;
};

struct JobDraft {
  struct Kernel {
    std::string name;
    std::string signature;
  };

  std::vector<Kernel> kernels;               ///< All of the file's.
  std::string text;                          ///< Empty if one of them has to be chosen.
  std::vector<std::filesystem::path> files;  ///< Those that were read.
  std::vector<std::string> warnings;
};

/// A first job for a user's kernel. Throws bad input if no job can describe it.
JobDraft draft_job(const DraftRequest& request);

}  // namespace vectune
