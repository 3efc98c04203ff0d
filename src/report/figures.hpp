#pragma once

#include "tuner/core/record.hpp"
#include "tuner/op/op.hpp"

namespace vectune {

/// Bytes read and written in the timed span, in 10^9 a second.
double gbps(const Op& op, const Problem& problem, double time_us);
double gflops(const Op& op, const Problem& problem, double time_us);

/// Whether the time beats DRAM by more than L2 can explain, so that the op's lengths must count
/// bytes that the kernel never touches.
bool is_miscounted(const Op& op, const Problem& problem, const Device& device, double time_us);

/// How a time compares with the DRAM peak.
struct PeakShare {
  std::optional<double> share;  ///< Nothing if the peak is not known, or the bytes are miscounted.
  bool is_miscounted = false;

  bool is_from_l2() const { return share > 1; }
};

PeakShare peak_share(const Op& op, const Problem& problem, const Device& device, double time_us);
/// "91.7%", "(L2) 140.2%", "miscounted" or "-".
std::string to_string(const PeakShare& of_peak);
/// The line that explains a share of the DRAM peak that is marked "(L2)".
std::string l2_note(const Op& op);
inline constexpr const char* miscount_note =
    "the bytes are miscounted: the rate is above the DRAM peak, and L2 cannot explain it. The "
    "job's lengths count more than the kernel touches, so its data may be unlike the real data. "
    "See docs/own-data.md";

/// For a table's column of sizes or shapes.
std::string shape_heading(const Op& op);

/// The blocks that a standing's config launches, in its main launch, for a problem of any size.
unsigned grid_for(const Op& op, const Standing& standing, const GpuModel& gpu,
                  const Problem& problem);

/// Whether the samples cannot tell a standing from its race's first.
bool is_tie(const Standing& standing);
/// How many other finalists of a verdict tie with its winner.
std::size_t count_ties(const Race& verdict);

/// "All-rounders of add f16"
std::string describe_all_rounders(const Op& op, const Workload& workload);

/// "91.7%", or "-".
std::string format_share(std::optional<double> share);
/// "38.91 ± 0.12"
std::string format_time(const Estimate& time_us, std::string_view plus_minus = "±");
/// "+1.3% ± 0.2", of a ratio of times.
std::string format_ratio(const Estimate& ratio, std::string_view plus_minus = "±");

/// "2.10e-04 rms, 9.12e-04 at worst", and the same without --fast-math. Empty if it is not known.
std::string format_error(const Race& verdict);

/// The settings that differ from `usual`, or "default".
std::string brief(const Config& config, const Config& usual);

}  // namespace vectune
