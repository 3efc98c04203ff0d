#pragma once

#include <cstdint>

namespace emulator {

float from_half(std::uint32_t bits);
std::uint16_t to_half(float value);

}  // namespace emulator
