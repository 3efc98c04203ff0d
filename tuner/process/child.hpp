#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "tuner/process/channel.hpp"

namespace vectune {

/// `main` must hand a command line that starts with this flag to the child's role.
inline constexpr const char* child_flag = "--child";

/// This program started anew as `vectune --child ROLE`. It dies with this object or this process.
class Child {
 public:
  explicit Child(const std::string& role);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  const Channel& channel() const { return *channel_; }

  /// The next message. Nothing if the child has died. Throws the child's error if it sent one.
  std::optional<std::string> receive() const;

 private:
  std::optional<Channel> channel_;
  pid_t pid_ = 0;
};

using SendReply = std::function<void(const std::string&)>;

/// The child's side: calls `handle` on each request until the parent leaves. An error that escapes
/// it is sent to the parent and ends the child.
int serve_parent(const std::function<void(const std::string&, const SendReply&)>& handle);

}  // namespace vectune
