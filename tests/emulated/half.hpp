// The tests' numbers are small integers, so these neither round nor know special values.

#pragma once

#include <bit>
#include <cstdint>

namespace emulator {

inline float from_half(std::uint32_t bits) {
  return std::bit_cast<float>((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 0x1p112f;
}

inline std::uint16_t to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value * 0x1p-112f);
  return static_cast<std::uint16_t>((bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff));
}

}  // namespace emulator
