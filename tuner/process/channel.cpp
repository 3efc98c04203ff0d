#include "tuner/process/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "tuner/process/interrupt.hpp"

namespace vectune {
namespace {

constexpr int interrupt_check_ms = 50;

/// Repeats `step(done)`, a send or a receive, until `size` bytes have moved.
template <class Step>
bool transfer(std::size_t size, Step step) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = step(done);
    if (moved > 0) {
      done += moved;
    } else if (moved == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool write_all(int descriptor, const void* data, std::size_t size) {
  return transfer(size, [&](std::size_t done) {
    return send(descriptor, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL);
  });
}

bool read_all(int descriptor, void* data, std::size_t size) {
  return transfer(size, [&](std::size_t done) {
    return read(descriptor, static_cast<char*>(data) + done, size - done);
  });
}

}  // namespace

Channel::~Channel() { close(descriptor_); }

void Channel::send(const std::string& message) const {
  const std::size_t size = message.size();
  if (write_all(descriptor_, &size, sizeof size)) write_all(descriptor_, message.data(), size);
}

std::optional<std::string> Channel::receive() const {
  std::size_t size = 0;
  if (!read_all(descriptor_, &size, sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!read_all(descriptor_, message.data(), size)) return std::nullopt;
  return message;
}

std::optional<std::size_t> Channel::wait_for_any(std::span<const Channel* const> channels,
                                                 Clock::time_point deadline) {
  std::vector<pollfd> watched;
  for (const Channel* channel : channels) watched.push_back({channel->descriptor_, POLLIN, 0});
  do {
    throw_if_interrupted();
    if (poll(watched.data(), watched.size(), interrupt_check_ms) <= 0) continue;
    for (std::size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents != 0) return i;
    }
  } while (Clock::now() < deadline);
  return std::nullopt;
}

}  // namespace vectune
