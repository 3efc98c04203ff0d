#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace emulator {

using Operands = const std::uint64_t*;

struct Instruction {
  std::string_view start;
  void (*run)(Operands, std::size_t words);
  std::size_t words;
};

inline std::uint32_t& output(std::uint64_t operand) {
  return *std::bit_cast<std::uint32_t*>(operand);
}

std::span<const Instruction> arithmetic_instructions();
std::uint32_t add_halves(std::uint32_t a, std::uint64_t operand);

}  // namespace emulator
