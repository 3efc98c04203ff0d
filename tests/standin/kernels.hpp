#pragma once

// What kernels do to memory, done on the CPU.

#include <cstdint>
#include <string>
#include <vector>

#include "tests/standin/script.hpp"

namespace standin {

/// A launch of one config. What it computes is what the last checking kernel was told.
struct Call {
  std::string entry;
  unsigned block = 0;
  std::vector<void*> in;
  std::vector<void*> out;
  std::uint64_t n = 0;
  std::uint64_t bytes_moved = 0;
  std::vector<std::uint64_t> words;  ///< The arguments of a user's kernel.
};

/// Runs the real checking kernel of that name. False if there is none.
bool run_probe(const std::string& name, void** arguments);

/// `arrays` is the kernel's argument.
Call read_call(const std::string& entry, unsigned block, const void* arrays);

/// The same for a user's kernel or a baseline, whose arrays are those of the last checking kernel.
Call own_call(const std::string& entry, unsigned block, std::uint64_t threads,
              const std::vector<std::uint64_t>& words);

/// Computes the outputs, wrongly if `fault` is one that shows in memory.
void run_call(const Call& call, const std::string& fault);

void transfer(const Call& call, const Transfer& what, bool writes);

}  // namespace standin
