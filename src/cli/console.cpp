#include "src/cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr int bar_width = 24;

std::string message_label;

std::string time_left(double seconds) {
  const auto whole = static_cast<long>(std::ceil(std::max(seconds, 0.0)));
  return whole < 100 ? fmt::format("{} s left", whole)
                     : fmt::format("{} min left", (whole + 30) / 60);
}

std::size_t terminal_columns(int stream) {
  winsize size{};
  return ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) {
    throw run_failed(std::string("cannot write to standard output: ") + std::strerror(errno));
  }
}

std::size_t output_columns() { return terminal_columns(STDOUT_FILENO); }

void tell(std::string_view text) { std::cerr << fmt::format("{}{}\n", message_label, text); }

void warn(std::string_view text) {
  std::cerr << fmt::format("{}warning: {}\n", message_label, text);
}

void warn_each(const std::vector<std::string>& texts) { std::ranges::for_each(texts, warn); }

void print_error(std::string_view text) {
  std::cerr << fmt::format("{}error: {}\n", message_label, text);
}

bool can_ask() { return isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0; }

bool confirm(std::string_view question) {
  std::cerr << fmt::format("{} [y/N] ", question);
  std::string answer;
  if (!std::getline(std::cin, answer)) std::cerr << '\n';
  return is_among(lowercase(trim(answer)), "y yes");
}

int reporting_errors(const std::function<int()>& command) {
  try {
    return command();
  } catch (const Error& error) {
    print_error(error.what());
    return static_cast<int>(error.kind());
  } catch (const std::exception& error) {
    print_error(error.what());
    return static_cast<int>(ErrorKind::failed);
  }
}

void label_messages(const std::string& label) { message_label = label; }

Progress::Progress(std::optional<std::chrono::duration<double>> budget)
    : budget_(budget), on_terminal_(isatty(STDERR_FILENO) != 0 && message_label.empty()) {}

void Progress::show(const std::string& activity, double share_done) {
  if (on_terminal_) {
    const double spent =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    std::string left;
    if (budget_) {
      share_done = std::min(std::max(share_done, spent / budget_->count()), 1.0);
      left = time_left(budget_->count() - spent);
    } else if (share_done > 0) {
      left = time_left(spent * (1 - share_done) / share_done);
    }
    const std::string line = fmt::format("[{:<{}}] {:3.0f}%  {:<11}  {}",
                                         std::string(std::lround(share_done * bar_width), '#'),
                                         bar_width, 100 * share_done, left, activity);
    std::cerr << "\r" + line.substr(0, terminal_columns(STDERR_FILENO) - 1) + "\x1b[K";
  } else if (activity != activity_) {
    std::cerr << message_label + activity + '\n';
  }
  activity_ = activity;
}

void Progress::warn_once(const std::string& text) {
  // What follows a colon holds readings, which differ each time.
  if (!warned_.insert(text.substr(0, text.find(':'))).second) return;
  clear();
  warn(text);
}

void Progress::clear() {
  if (on_terminal_ && !activity_.empty()) std::cerr << "\r\x1b[K";
}

}  // namespace vectune
