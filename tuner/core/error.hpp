#pragma once

#include <stdexcept>
#include <string>

namespace vectune {

/// The values are the program's exit statuses.
enum class ErrorKind { failed = 1, bad_input = 2, no_result = 3, no_gpu = 4, interrupted = 130 };

/// A failure of the run. The message says what failed, on what, and how to fix it.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

inline Error bad_input(const std::string& message) { return {ErrorKind::bad_input, message}; }
inline Error run_failed(const std::string& message) { return {ErrorKind::failed, message}; }

/// What `action` returns. Any error of it becomes bad input, with `place` before its message.
template <class Action>
auto blaming(const std::string& place, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw bad_input(place + ": " + error.what());
  }
}

}  // namespace vectune
