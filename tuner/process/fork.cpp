#include "tuner/process/fork.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  throw run_failed(std::string("cannot run a process for each GPU: ") + std::strerror(errno));
}

}  // namespace

std::vector<ForkResult> run_forked(const std::vector<std::function<int()>>& tasks) {
  std::vector<std::pair<pid_t, int>> children;
  for (const auto& task : tasks) {
    const int output = checked(memfd_create("output", MFD_CLOEXEC));
    const pid_t child = checked(fork());
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      dup2(output, STDOUT_FILENO);
      _exit(task());
    }
    children.emplace_back(child, output);
  }
  std::vector<ForkResult> results;
  for (const auto& [child, output] : children) {
    int status = 0;
    checked(waitpid(child, &status, 0));
    std::string text(checked(lseek(output, 0, SEEK_END)), '\0');
    checked(pread(output, text.data(), text.size(), 0));
    close(output);
    results.push_back(
        {WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt, text});
  }
  return results;
}

}  // namespace vectune
