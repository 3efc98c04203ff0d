#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace vectune {

/// Writes a result to standard output, and throws if that fails.
void print(std::string_view text);
/// The width of the terminal that it is, or else 80.
std::size_t output_columns();

/// To standard error.
void tell(std::string_view text);
void warn(std::string_view text);
void warn_each(const std::vector<std::string>& texts);
void print_error(std::string_view text);

/// Whether standard input and standard error are a terminal.
bool can_ask();
/// Asks there. Any answer but y or yes is a no.
bool confirm(std::string_view question);

/// Returns the command's exit status, or prints what it throws and returns that status.
int reporting_errors(const std::function<int()>& command);

/// For a process that shares standard error: its lines start with `label`, and it draws no bar.
void label_messages(const std::string& label);

/// A bar with the time left, on a terminal. Elsewhere a line for each new activity.
class Progress {
 public:
  /// With a budget, the time left is what remains of it.
  explicit Progress(std::optional<std::chrono::duration<double>> budget);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(const std::string& activity, double share_done);
  void warn_once(const std::string& text);
  void clear();

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<std::chrono::duration<double>> budget_;
  bool on_terminal_;
  std::string activity_;
  std::set<std::string> warned_;
};

}  // namespace vectune
