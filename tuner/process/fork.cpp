#include "tuner/process/fork.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "tuner/core/error.hpp"
#include "tuner/process/interrupt.hpp"

namespace vectune {
namespace {

template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  throw run_failed(std::string("cannot run a process for each GPU: ") + std::strerror(errno));
}

struct Fork {
  pid_t pid = 0;
  int output = -1;
  std::optional<int> status;  ///< As waitpid gives it.
};

void wait_for_all(std::vector<Fork>& children, const sigset_t& signals) {
  while (
      !std::ranges::all_of(children, [](const Fork& child) { return child.status.has_value(); })) {
    const int signal = sigwaitinfo(&signals, nullptr);
    for (Fork& child : children) {
      if (child.status) continue;
      // The child may have got this signal too, and a second of the same kind kills it at once.
      if (signal == SIGINT) kill(child.pid, SIGTERM);
      if (signal == SIGTERM) kill(child.pid, SIGINT);
      if (int status = 0; checked(waitpid(child.pid, &status, WNOHANG)) != 0) child.status = status;
    }
  }
}

}  // namespace

std::vector<ForkResult> run_forked(const std::vector<std::function<ForkResult()>>& tasks) {
  sigset_t signals;
  sigset_t usual;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  // If whoever started this process ignores it, it would never arrive.
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &usual);
  std::vector<Fork> children;
  for (const auto& task : tasks) {
    const int output = checked(memfd_create("output", MFD_CLOEXEC));
    const pid_t pid = checked(fork());
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      catch_interrupts();
      sigprocmask(SIG_SETMASK, &usual, nullptr);
      const auto [status, message] = task();
      const bool is_sent = write(output, message.data(), message.size()) == std::ssize(message);
      _exit(is_sent ? status.value_or(1) : 1);
    }
    children.push_back({pid, output});
  }
  wait_for_all(children, signals);
  sigprocmask(SIG_SETMASK, &usual, nullptr);

  std::vector<ForkResult> results;
  for (const Fork& child : children) {
    std::string text(checked(lseek(child.output, 0, SEEK_END)), '\0');
    checked(pread(child.output, text.data(), text.size(), 0));
    close(child.output);
    const int status = child.status.value_or(0);
    results.push_back(
        {WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt, text});
  }
  return results;
}

}  // namespace vectune
