#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

namespace vectune {

using Clock = std::chrono::steady_clock;

/// One end of a socket that carries whole, encoded messages between a parent and its child.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// A message to a dead peer is dropped. The next `receive` reports the death.
  void send(const std::string& message) const;

  /// Waits for a message. Nothing if the peer is gone.
  std::optional<std::string> receive() const;

  /// The index of a channel on which `receive` will not wait, or nothing at the deadline. Throws
  /// if the program is interrupted.
  static std::optional<std::size_t> wait_for_any(std::span<const Channel* const> channels,
                                                 Clock::time_point deadline);

 private:
  int descriptor_;
};

}  // namespace vectune
