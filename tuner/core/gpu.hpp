#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace vectune {

/// What results are kept by. Cards share them if their models compare equal.
struct GpuModel {
  std::string name;
  int arch = 0;  ///< Compute capability, 90 for sm_90.
  int sm_count = 0;
  int bus_bits = 0;  ///< As the driver gave it. Models are compared by `nominal_bus_bits`.

  std::weak_ordering operator<=>(const GpuModel& other) const;
  bool operator==(const GpuModel& other) const { return std::is_eq(*this <=> other); }
};

/// The bus width, with HBM counted in whole stacks of 1024 bits. Drivers differ on whether unused
/// channels count: one B200 has 8192 bits under some and 7680 under others.
int nominal_bus_bits(const GpuModel& model);

/// One card, as its driver describes it.
struct Device {
  GpuModel model;
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
  int sm_clock_mhz = 0;      ///< The highest.
  int memory_clock_mhz = 0;  ///< The highest, or 0 if it is not known.
  std::string driver;

  bool operator==(const Device&) const = default;
};

/// Bus width times the double data rate, in 10^9 bytes a second. 0 if it is not known.
double dram_peak_gbps(const Device& device);

/// "NVIDIA H200 (sm_90, 132 SMs, 6016-bit)", which no other model shares.
std::string describe(const GpuModel& model);

/// Whether every word of `pattern` is a word of the model's description, in any letter case.
/// "a100 80gb" matches "NVIDIA A100-SXM4-80GB"; "a10" does not.
bool matches(const GpuModel& model, std::string_view pattern);
/// Whether `pattern` matches, and has every word of the model's name.
bool is_whole_name(const GpuModel& model, std::string_view pattern);

}  // namespace vectune
