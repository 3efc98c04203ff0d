#include "tuner/process/child.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "tuner/core/error.hpp"

namespace vectune {
namespace {

constexpr int parent_descriptor = 3;

Error cannot_start(int cause) {
  return run_failed(std::string("cannot start a worker process: ") + std::strerror(cause));
}

}  // namespace

Child::Child(const std::string& role) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw cannot_start(errno);
  channel_.emplace(ends[0]);
  const Channel far_end(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], parent_descriptor);
  // Whatever the driver prints must not end up among the results.
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // In a process group of its own the child misses Ctrl-C, which would look like a crashed config.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::array<const char*, 4> arguments = {"vectune", child_flag, role.c_str(), nullptr};
  const int error = posix_spawn(&pid_, "/proc/self/exe", &actions, &attributes,
                                const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw cannot_start(error);
}

Child::~Child() {
  kill(-pid_, SIGKILL);  // With the tools that it has started.
  waitpid(pid_, nullptr, 0);
}

// A reply ends in one more byte: 0, or the kind of the error whose text it is.
std::optional<std::string> Child::receive() const {
  std::optional<std::string> reply = channel_->receive();
  if (!reply) return reply;
  const auto kind = static_cast<unsigned char>(reply->back());
  reply->pop_back();
  if (kind != 0) throw Error(static_cast<ErrorKind>(kind), *reply);
  return reply;
}

int serve_parent(const std::function<void(const std::string&, const SendReply&)>& handle) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const Channel parent(parent_descriptor);
  try {
    while (const auto request = parent.receive())
      handle(*request, [&](const std::string& reply) { parent.send(reply + '\0'); });
    return 0;
  } catch (const Error& error) {
    parent.send(std::string(error.what()) + static_cast<char>(error.kind()));
    return 1;
  }
}

}  // namespace vectune
