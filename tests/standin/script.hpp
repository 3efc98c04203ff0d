#pragma once

// What a test asks of the stand-in, as JSON in STANDIN_SCRIPT. Keys are the members' names, and
// any may be left out.

#include <cstdint>
#include <string>
#include <vector>

namespace standin {

inline constexpr int top_clock_mhz = 1500;

struct Card {
  std::string name;
  int arch = 90;
  int sm_count = 10;
  int bus_bits = 4096;
  std::uint64_t memory_bytes = std::uint64_t{1} << 30;
  bool integrated = false;
  bool spills = false;  ///< It grants more memory than is free, as under WSL2.
  bool mig = false;     ///< It is an instance of a card whose other instances are busy.
  unsigned mps_clients = 0;
  std::vector<unsigned> graphics_mib;  ///< The memory of each graphics process.
  unsigned power_limit_w = 700;
  std::uint64_t clock_events = 0;  ///< NVML's bits.
};

/// Between a file and the array that is an argument of a user's kernel.
struct Transfer {
  int argument = 0;
  std::string file;
  int bytes = 0;  ///< To save.
};

/// Applies to the launches that match `block`, `n`, `entry` and `cache`.
struct Rule {
  unsigned block = 0;   ///< 0 matches any.
  std::uint64_t n = 0;  ///< Likewise.
  double factor = 1;    ///< Multiplies the time.
  /// trap, die, hang, refuse, skip_tail, overrun, clobber, last_bit, nan, zeros, trap_timed,
  /// hang_timed, timer_zero, timer_nan or timer_negative.
  std::string fault;
  std::string entry;             ///< A part of the kernel's name.
  std::string cache;             ///< The state that the sample's kernels amount to.
  std::string unless_exists;     ///< A file that switches the rule off.
  std::vector<Transfer> saves;   ///< Appended to the file before each launch, timed or not.
  std::vector<Transfer> writes;  ///< All that a launch does, in place of computing.
};

struct Script {
  std::vector<Card> gpus;
  std::vector<Rule> rules;
  int cuda_version = 13990;
  std::uint64_t taken_bytes = 0;  ///< Memory that others hold.
  double noise = 0.002;           ///< The standard deviation of a time's logarithm.
  unsigned seed = 0;
  double timer_step_us = 0;  ///< Events read the clock rounded down to this.
  double slow_start_us = 0;  ///< So much simulated time of the first samples is 30% slow.
  double clock_share = 1;
  unsigned other_processes = 0;
  unsigned own_per_thread = 0;  ///< The elements that a thread of a user's kernel takes. 0 for any.
  bool logs_nodes = false;      ///< The log gets each launch of a graph too.
  bool logs_arguments = false;  ///< And the words that a user's kernel gets, and each zeroing.
  bool keeps_modules = false;   ///< The log names a copy of each launched user's kernel's module.
  std::string log;              ///< A file that gets a line for each call that matters to timing.
};

const Script& script();

void log_call(const std::string& line);

}  // namespace standin
