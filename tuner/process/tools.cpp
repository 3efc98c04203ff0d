#include "tuner/process/tools.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr std::size_t largest_output = std::size_t{1} << 31;

std::string find_tool(const std::string& name) {
  std::vector<std::string> folders;
  if (const char* path = std::getenv("PATH")) folders = split(path, ':');
  if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(home + std::string("/bin"));
  folders.emplace_back("/usr/local/cuda/bin");
  for (const std::filesystem::path folder : folders) {
    if (!folder.empty() && access((folder / name).c_str(), X_OK) == 0)
      return absolute(folder / name);
  }
  return {};
}

}  // namespace

Scratch::Scratch() {
  const char* base = std::getenv("TMPDIR");
  std::string name = std::string(base != nullptr && *base != 0 ? base : "/tmp") + "/vectune-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw run_failed("cannot make " + name + ": " + std::strerror(errno) + ". Set TMPDIR");
  folder_ = std::filesystem::absolute(name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::optional<ToolOutput> run_tool(const std::string& name, std::vector<std::string> arguments,
                                   const std::filesystem::path& folder) {
  std::string program = find_tool(name);
  if (program.empty()) return std::nullopt;
  std::vector<char*> words = {program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  std::optional<Scratch> scratch;
  const std::filesystem::path place =
      folder.empty() ? std::filesystem::path(scratch.emplace().file("")) : folder;
  const std::string text = place / "text";
  const std::string errors = place / "errors";
  std::string temporaries = "TMPDIR=.";
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (folder.empty() || !std::string_view(*variable).starts_with("TMPDIR="))
      variables.push_back(*variable);
  }
  if (!folder.empty()) variables.push_back(temporaries.data());
  variables.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, text.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return ToolOutput{.errors = std::strerror(error)};
  int status = -1;
  waitpid(pid, &status, 0);
  return ToolOutput{status == 0, read_file(text, largest_output),
                    read_file(errors, largest_output)};
}

}  // namespace vectune
