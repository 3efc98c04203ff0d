#pragma once

#include "reference.cuh"
#include "test_flags.cuh"

// Whether a built-in op gives the right results, and touches nothing else. A check returns the
// first fault that it finds, or an empty text.

// Finds the first element, counted from the guard's start, that has changed and must not, or that
// is still poison if `must_write`.
__global__ void sweep_array(const ProbeArray array, bool must_write, Word* first) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x - guard_elements;
       i < array.elements + guard_elements; i += gridDim.x * blockDim.x) {
    const bool is_kept = read_element(array.start, array.format, i) == held(array, i);
    const bool must_keep = i < 0 || i >= array.elements || (array.read && !array.written);
    const bool is_right = must_keep ? is_kept : !(must_write && is_kept);
    if (is_right) continue;
    atomicMin(first, static_cast<Word>(i + guard_elements));
    return;
  }
}

inline std::string element_name(const Array& array, long long i) {
  return array.name + ("[" + std::to_string(i) + "]");
}

inline std::string sweep(const Array& array, bool must_write) {
  Word* first = nullptr;
  Word found = 0;
  require(cudaMalloc(&first, sizeof found), "allocating");
  require(cudaMemset(first, 0xff, sizeof found), "checking");
  sweep_array<<<sweep_blocks, sweep_threads>>>(array, must_write, first);
  require(cudaGetLastError(), "checking");
  require(cudaMemcpy(&found, first, sizeof found, cudaMemcpyDeviceToHost), "checking");
  cudaFree(first);
  if (found == ~Word{0}) return "";
  const long long i = static_cast<long long>(found) - guard_elements;
  return element_name(array, i) + (i < 0 || i >= array.elements ? " was written, out of bounds"
                                   : !array.written             ? " is an input, and was changed"
                                                                : " was not written");
}

// What the program's input `k` is at element `i`.
inline double input_of(const Test& test, int k, long long i) {
  if (test.program.shape == Program::Shape::total) return telescoped(test.shape[0]);
  const Place place = place_of(test.program, test.shape[0], test.arrays[0].format.bytes, k, i);
  const Array& array = test.arrays[test.in[place.pointer]];
  return value_of(array.format, held(array, place.index));
}

// Runs the program on the host, where no flag for device code can change it. That is slow, so of a
// long array it takes both ends, and between them elements at random steps.
inline std::string compare_with_program(const Test& test, const Array& array, int output) {
  const Format format = array.format;
  const size_t bytes = array.elements * format.bytes;
  const std::unique_ptr<char[]> results(new char[bytes]);
  require(cudaMemcpy(results.get(), array.start, bytes, cudaMemcpyDeviceToHost), "reading results");

  const long long part = (1 << 19) / test.program.length;
  const Word longest_step = array.elements <= 3 * part ? 1 : 2 * array.elements / part;
  const long long tail = array.elements - part;
  const auto next = [&](long long i) {
    if (i < part || i >= tail) return i + 1;
    return min(tail, i + 1 + static_cast<long long>(random_bits(i, 0) % longest_step));
  };
  Traced slots[most_slots];
  for (long long i = 0; i < array.elements; i = next(i)) {
    const auto input = [&](int k) { return input_of(test, k, i); };
    run_program(test.program, input, slots);
    const auto [exact, range] = slots[test.program.result[output]];
    const double got = value_of(format, read_element(results.get(), format, i));
    const double right = rounded(format, exact);
    const Range allowed{rounded(format, range.low), rounded(format, range.high)};
    if (range.is_unknown() || allowed.holds(got)) continue;
    char values[80];
    std::snprintf(values, sizeof values, " is %.17g, not %.17g", got, right);
    return element_name(array, i) + values;
  }
  return "";
}

// Among special values, the poison can be a right result.
inline std::string check(Test test, const Arrays& arrays, bool has_special_values) {
  allow_for_flags(test.program);
  require(test.tested.call(arrays, nullptr), test.name);
  require(cudaDeviceSynchronize(), test.name);

  for (int k = 0; k < static_cast<int>(arrays.size()); ++k) {
    const Array& array = arrays[k];
    int output = -1;
    for (int j = 0; j < test.program.outputs; ++j) output = test.out[j] == k ? j : output;
    const bool must_write =
        output >= 0 && !array.read && array.format.fraction_bits != 0 && !has_special_values;
    std::string fault = sweep(array, must_write);
    if (fault.empty() && output >= 0) fault = compare_with_program(test, array, output);
    if (!fault.empty()) return fault;
  }
  return "";
}
