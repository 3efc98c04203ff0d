// Runs the cases on standard input, one a line, and prints how many prefetches they made.

#include <cstdio>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "tests/emulated/emulator.hpp"
#include "tests/emulated/half.hpp"

namespace emulator {
namespace {

struct Case {
  int function;
  std::string layout;  // That of `sum_rows`, "separate" for an expression, or "total" for `sum`.
  std::size_t element_bytes;
  int inputs;
  int outputs;
  std::size_t n;
  bool in_place;                        // The outputs are the last inputs.
  std::size_t offsets[global_regions];  // In bytes, for each array in turn.
};

void put(void* array, std::size_t i, std::size_t element_bytes, float value) {
  if (element_bytes == 2) static_cast<std::uint16_t*>(array)[i] = to_half(value);
  if (element_bytes == 4) static_cast<float*>(array)[i] = value;
  if (element_bytes == 8) static_cast<double*>(array)[i] = value;
}

double get(const void* array, std::size_t i, std::size_t element_bytes) {
  if (element_bytes == 2) return from_half(static_cast<const std::uint16_t*>(array)[i]);
  if (element_bytes == 4) return static_cast<const float*>(array)[i];
  return static_cast<const double*>(array)[i];
}

Call allocate_arrays(const Case& c) {
  const bool separate = c.layout == "separate";
  std::size_t row_bytes = c.n * c.element_bytes;
  const std::size_t out_bytes = c.layout == "total" ? c.element_bytes : row_bytes;
  if (c.layout == "interleaved") row_bytes = (row_bytes + 127) / 128 * 128;

  Call call{.n = c.n};
  int region = 0;
  const auto next = [&](std::size_t bytes, Access allowed) {
    char* array = allocate(region, c.offsets[region], bytes, allowed);
    ++region;
    return array;
  };
  const int first_written = c.in_place ? c.inputs - c.outputs : c.inputs;
  for (int k = 0; k < (separate ? c.inputs : 1); ++k) {
    call.in[k] = next(separate ? row_bytes : row_bytes * c.inputs,
                      k < first_written ? Access::read : Access::write);
  }
  for (int k = 0; k < c.outputs; ++k) {
    call.out[k] = c.in_place ? call.in[first_written + k] : next(out_bytes, Access::write);
  }
  call.workspace = next(exports[c.function].workspace_bytes(c.n), Access::write);
  return call;
}

std::size_t place_of(const Case& c, int input, std::size_t i) {
  const std::size_t piece = 128 / c.element_bytes;
  if (c.layout == "planar") return input * c.n + i;
  if (c.layout == "interleaved") return (i / piece * c.inputs + input) * piece + i % piece;
  return i;
}

// Returns the outputs that are due: the inputs' sum, and then their alternating sum. No value is 0,
// and their signs keep an array's total small, so every sum is exact in any order and dtype.
std::vector<std::vector<float>> fill_inputs(const Case& c, const Call& call) {
  const bool is_total = c.layout == "total";
  std::vector due(c.outputs, std::vector<float>(is_total ? 1 : c.n));
  std::minstd_rand random(c.n + 1);
  for (int k = 0; k < c.inputs; ++k) {
    void* array = call.in[c.layout == "separate" ? k : 0];
    float total = 0;
    for (std::size_t i = 0; i < c.n; ++i) {
      const float value = static_cast<float>(1 + random() % 127) * (total > 0 ? -1.0f : 1.0f);
      total += value;
      put(array, place_of(c, k, i), c.element_bytes, value);
      due[0][is_total ? 0 : i] += value;
      if (c.outputs > 1) due[1][i] += k % 2 == 0 ? value : -value;
    }
  }
  return due;
}

void run_case() {
  Case c{};
  std::istringstream words(case_line);
  words >> c.function >> c.layout >> c.element_bytes >> c.inputs >> c.outputs >> c.n >>
      c.in_place >> last_goes_first;
  for (std::size_t& offset : c.offsets) words >> offset;
  if (!words) fail("the case is incomplete");

  const Call call = allocate_arrays(c);
  const auto due = fill_inputs(c, call);
  if (const cudaError_t error = exports[c.function].call(call)) fail("CUDA error %d", error);
  for (int k = 0; k < c.outputs; ++k) {
    for (std::size_t i = 0; i < due[k].size(); ++i) {
      const double found = get(call.out[k], i, c.element_bytes);
      if (found == due[k][i]) continue;
      fail("wrong result: element %zu of output %d is %g, not %g", i, k, found, due[k][i]);
    }
  }
}

}  // namespace

}  // namespace emulator

int main() {
  while (std::getline(std::cin, emulator::case_line)) emulator::run_case();
  std::printf("%zu\n", emulator::prefetches);
}
