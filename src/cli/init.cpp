#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/json.hpp"
#include "tuner/core/file.hpp"
#include "tuner/families/job_draft.hpp"
#include "tuner/source/declarations.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string init_command(const InitFlags& flags, const std::string& kernel) {
  return fmt::format("vectune init {} --kernel {}{} -o {}", path_word(flags.file),
                     shell_word(kernel),
                     flags.compiler_flags ? " --flags " + shell_word(*flags.compiler_flags) : "",
                     path_word(flags.output.value_or(bare_name(kernel) + ".toml")));
}

}  // namespace

int run_init(const CommonFlags& common, const InitFlags& flags) {
  if (flags.file.ends_with(".toml"))
    throw bad_input("init takes your kernel's source, such as my.cu. The job's name takes -o");
  const JobDraft draft = draft_job({flags.file, flags.kernel, flags.compiler_flags.value_or(""),
                                    std::filesystem::path(flags.output.value_or("")).parent_path(),
                                    cache_folder_if_any()});
  const bool has_job = !draft.text.empty();
  if (flags.output && has_job) {
    require_not_input(*flags.output, common, draft.files);
    if (!flags.force && std::filesystem::is_regular_file(*flags.output))
      throw bad_input(quote(*flags.output) + " exists: write to another file, or add --force");
    write_file(*flags.output, draft.text);
  }
  Json kernels = Json::array();
  std::string list;
  for (const auto& [name, signature] : draft.kernels) {
    const std::string command = init_command(flags, name);
    kernels.push_back({{"name", name}, {"signature", signature}, {"command", command}});
    list += fmt::format("{}\n  {}\n", signature, command);
  }
  const std::size_t guesses = guesses_in(draft.text);
  if (common.json) {
    print(json_document({{"kernels", kernels},
                         {"job", has_job ? Json(draft.text) : Json()},
                         {"guesses", guesses}}));
  } else if (!has_job || !flags.output) {
    print(has_job ? draft.text : list);
  }
  warn_each(draft.warnings);
  if (has_job) {
    tell(fmt::format(
        "The draft has {} guesses, each marked GUESS. {} them, then run: vectune tune {}", guesses,
        flags.output ? "Check" : "Save it with -o job.toml, check",
        path_word(flags.output.value_or("job.toml"))));
  } else if (flags.output) {
    throw bad_input(
        "nothing was written, since the file has several kernels. Name one with --kernel");
  }
  return 0;
}

}  // namespace vectune
