#pragma once

#include "finding.cuh"
#include "probe_rows.cuh"
#include "test_flags.cuh"
#include "trace_rows.cuh"

// Checks a row-wise op as the tuner does. Returns the first fault, or an empty text.
inline std::string check(const Test& test, const Arrays& arrays, bool has_hard_values) {
  Probe probe{};
  for (const Array& array : arrays) probe.arrays[probe.count++] = array;
  std::copy(test.in.begin(), test.in.end(), probe.in);
  std::copy(test.out.begin(), test.out.end(), probe.out);
  probe.program = test.program;
  allow_for_flags(probe.program);
  probe.cols = test.shape.back();
  probe.n = test.shape.size() == 1 ? probe.cols : test.shape.front() * probe.cols;
  if (has_hard_values && !probe.program.fast_math)
    probe.hard_run = test.shape.size() == 1 ? 1003 : probe.cols;

  char* room = nullptr;
  const long long bytes = room_bytes(probe);
  require(cudaMalloc(&room, bytes + sizeof(Tally)), "allocating");
  require(cudaMemset(room, 0, bytes + sizeof(Tally)), "checking");
  auto* const tally = reinterpret_cast<Tally*>(room + bytes);
  fill_row_arrays<<<sweep_blocks, sweep_threads>>>(probe, ~0u);
  require(test.tested.call(arrays, nullptr), test.name);
  require(cudaDeviceSynchronize(), test.name);
  for (int end = 0; end <= probe.program.length; ++end) {
    if (end == probe.program.length || reduces(probe.program.code[end]))
      trace_row_arrays<<<sweep_blocks, sweep_threads>>>(probe, end, room, tally);
  }
  compare_row_arrays<<<sweep_blocks, sweep_threads>>>(probe, room, tally);
  require(cudaGetLastError(), "checking");
  Tally found{};
  require(cudaMemcpy(&found, tally, sizeof found, cudaMemcpyDeviceToHost), "checking");
  cudaFree(room);
  if (found.finding == 0) return found.bounded == 0 ? "the check cannot tell right from wrong" : "";
  return name_of(fault_of(found.finding)) +
         (" at element " + std::to_string(element_of(found.finding)));
}
