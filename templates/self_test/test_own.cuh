#pragma once

#include "judge.cuh"
#include "probe_own.cuh"
#include "test_case.cuh"

// Checks a user's kernel as the tuner does.

// Data of the job that suits only other sizes.
inline void require_data(bool suits, const Array& array, const char* what) {
  if (suits) return;
  std::fprintf(stderr, "error: at this size, %s cannot hold its %s\n", array.name, what);
  std::exit(2);
}

// The data is in hex digits.
inline const void* embedded(Array& array, const char* digits) {
  std::vector<unsigned char> bytes(std::strlen(digits) / 2);
  require_data(static_cast<long long>(bytes.size()) == array.elements * array.format.bytes, array,
               "file");
  const auto value = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<unsigned char>(16 * value(digits[2 * i]) + value(digits[2 * i + 1]));
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes.size()), "allocating");
  array.files.emplace_back(memory, cudaFree);
  require(cudaMemcpy(memory, bytes.data(), bytes.size(), cudaMemcpyHostToDevice), "copying data");
  return memory;
}

inline bool can_hold(Format format, long long whole) {
  const Word bits = static_cast<Word>(whole);
  return extended(format, narrowed(format, bits)) == bits && (whole >= 0 || !format.is_unsigned);
}

inline void fill_with_indices(Array& array, Pattern::Kind kind) {
  const Format format = array.format;
  const long long last = array.elements - 1;
  require_data(is_whole(format)              ? can_hold(format, last)
               : kind == Pattern::Kind::iota ? is_finite(rounded(format, static_cast<double>(last)))
                                             : last <= 2LL << format.fraction_bits,
               array, "indices");
  array.pattern.kind = kind;
}

inline void fill_with_integers(Array& array, long long low, long long high) {
  require_data(low < high && can_hold(array.format, low) && can_hold(array.format, high - 1), array,
               "range");
  array.pattern = {Pattern::Kind::range, static_cast<Word>(low), static_cast<Word>(high)};
}

inline void fill_with_reals(Array& array, double low, double high) {
  require_data(
      low < high && is_finite(rounded(array.format, low)) && is_finite(rounded(array.format, high)),
      array, "range");
  array.pattern = {Pattern::Kind::range, same_bits<Word>(low), same_bits<Word>(high)};
}

template <class Result, void (*Kernel)(Probe, Task, Result*)>
Result result_of(const Probe& probe, const Task& task) {
  Result result{};
  Result* memory = nullptr;
  require(cudaMalloc(&memory, sizeof result), "allocating");
  require(cudaMemset(memory, 0, sizeof result), "checking");
  Kernel<<<sweep_blocks, sweep_threads>>>(probe, task, memory);
  require(cudaGetLastError(), "checking");
  require(cudaMemcpy(&result, memory, sizeof result, cudaMemcpyDeviceToHost), "checking");
  cudaFree(memory);
  return result;
}

inline void run_once(const Entry& entry, const Arrays& arrays, const char* name) {
  for (const Call& set : entry.setters) require(set(arrays, nullptr), "setting a constant");
  require(entry.call(arrays, nullptr), name);
  require(cudaDeviceSynchronize(), name);
}

// The first fault, or an empty text.
inline std::string check(const Test& test, Arrays arrays, bool) {
  Arrays wanted = test.reference.call ? test.arrays : Arrays();
  if (test.reference.workspace > 0) wanted.back().elements = test.reference.workspace;
  const Allocation twins(wanted);
  if (test.reference.call) run_once(test.reference, twins.arrays, "the reference");
  std::vector<std::string> names;
  for (size_t k = 0; k < arrays.size(); ++k) {
    names.push_back(arrays[k].name);
    if (test.reference.call && !arrays[k].expected) arrays[k].expected = twins.arrays[k].start;
  }
  Probe formula{};
  formula.program = test.program;
  std::copy(test.in.begin(), test.in.end(), formula.in);
  std::copy(test.out.begin(), test.out.end(), formula.out);
  const auto views = [&] { return Judge::Arrays(arrays.begin(), arrays.end()); };
  const Judge judge(formula, views(), names, result_of<Gauge, gauge_own_array>,
                    result_of<OwnTally, compare_own_array>);
  for (const std::string& doubt : judge.doubts().texts)
    std::fprintf(stderr, "warning: on this data %s\n", doubt.c_str());
  if (judge.doubts().is_void) return "the check cannot tell right from wrong";

  run_once(test.tested, arrays, test.name);
  const Ruling ruling = judge.ruling(views());
  if (!ruling.fault.empty() || !ruling.needs_second_poison) return ruling.fault;
  for (Array& array : arrays) {
    array.has_second_poison = is_whole(array.format);
    fill_array<<<sweep_blocks, sweep_threads>>>(array);
  }
  run_once(test.tested, arrays, test.name);
  return judge.ruling(views()).fault;
}
