#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tuner/core/error.hpp"
#include "tuner/core/record.hpp"

namespace vectune {

/// A new empty folder, removed with its content at the end of the test.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("vectune-" + random_id());
};

/// Whether `action` throws an Error of this kind whose message holds all the phrases.
inline testing::AssertionResult fails(const std::function<void()>& action, ErrorKind kind,
                                      std::initializer_list<std::string_view> phrases) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.kind() != kind) return testing::AssertionFailure() << "wrong kind: " << message;
    for (const std::string_view phrase : phrases) {
      if (message.find(phrase) == std::string_view::npos) {
        return testing::AssertionFailure() << "no '" << phrase << "' in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

inline testing::AssertionResult refused(const std::function<void()>& action,
                                        std::initializer_list<std::string_view> phrases) {
  return fails(action, ErrorKind::bad_input, phrases);
}

}  // namespace vectune
