#include "src/cli/places.hpp"

#include <cstdlib>

#include "src/cli/console.hpp"
#include "src/cli/local_gpu.hpp"
#include "tuner/core/embedded.hpp"
#include "tuner/source/shell_words.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;

fs::path xdg_folder(const char* variable, const char* under_home) {
  const fs::path given = environment(variable);
  if (given.is_absolute()) return given / "vectune";
  const fs::path home = environment("HOME");
  if (home.empty())
    throw bad_input(std::string("neither HOME nor ") + variable + " is set: set one");
  return home / under_home / "vectune";
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path database_path(const CommonFlags& common) {
  const std::string given = common.db.value_or(environment("VECTUNE_DB"));
  return given.empty() ? xdg_folder("XDG_DATA_HOME", ".local/share") / "results.db"
                       : fs::path(given);
}

Templates load_templates(const CommonFlags& common) {
  return common.templates ? Templates(*common.templates) : Templates();
}

std::string result_flags(const CommonFlags& common) {
  return (common.db ? " --db " + shell_word(*common.db) : "") +
         (common.templates ? " --templates " + shell_word(*common.templates) : "") +
         (common.no_shipped ? " --no-shipped" : "");
}

Results open_results(const CommonFlags& common, const Templates& templates) {
  std::optional<Store> local = Store::open_for_reading(database_path(common));
  if (!local && common.db) warn("there is no database at " + *common.db);
  return {templates, std::move(local), !common.no_shipped, result_flags(common), local_gpu};
}

fs::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

fs::path cache_folder_if_any() {
  const bool has_one =
      !environment("HOME").empty() || environment("XDG_CACHE_HOME").starts_with('/');
  return has_one ? cache_folder() : fs::path();
}

void require_not_input(const std::string& output, const CommonFlags& common,
                       std::vector<fs::path> inputs) {
  std::error_code missing;
  if (fs::equivalent(output, database_path(common), missing)) {
    throw bad_input(output + " is the database itself: write to another file");
  }
  if (common.templates) {
    for (const EmbeddedFile& file : template_files())
      inputs.push_back(fs::path(*common.templates) / file.name);
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(output, input, missing))
      throw bad_input(output + " is a file that this command reads: write to another");
  }
}

}  // namespace vectune
