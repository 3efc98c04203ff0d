#include "tuner/process/interrupt.hpp"

#include <csignal>

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = 1; };
  // A second signal kills at once.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void throw_if_interrupted() {
  if (interrupted != 0) {
    throw Error(
        ErrorKind::interrupted,
        "interrupted. What was measured is kept: to resume, run the same command without --force");
  }
}

}  // namespace vectune
