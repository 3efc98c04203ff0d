#pragma once

// What kernels do to memory, done on the CPU.

#include <cstdint>
#include <string>

namespace standin {

/// A launch of one config.
struct Add {
  std::string entry;
  unsigned block = 0;
  void* a = nullptr;
  void* b = nullptr;
  void* c = nullptr;
  std::uint64_t n = 0;

  std::uint64_t bytes_moved() const;
};

/// Runs the real checking kernel of that name. False if there is none.
bool run_probe(const std::string& name, void** arguments);

/// Computes `c = a + b`, wrongly if `fault` is one that shows in memory.
void run_add(const Add& add, const std::string& fault);

}  // namespace standin
