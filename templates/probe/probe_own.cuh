#pragma once

#include "probe.cuh"

// Checks a user's kernel: each result must lie within a tolerance of the right one.

__device__ inline bool is_close(const ProbeArray& array, double got, double right) {
  if (right != right) return got != got;
  return got == rounded(array.format, right) ||
         (fabs(right) < infinite() && fabs(got - right) <= array.tolerance * (1 + fabs(right)));
}

extern "C" __global__ void compare_arrays(const Probe probe, Tally* tally) {
  Findings findings;
  verify_untouched(probe, findings);
  const Program& program = probe.program;
  for (int k = 0; k < program.outputs; ++k) {
    const ProbeArray& array = probe.arrays[probe.out[k]];
    for_each_index(0, array.elements, [&](long long i) {
      Traced slots[most_slots];
      run_program(
          program, [&](int input) { return input_value(probe, input, i); }, slots);
      const double right =
          array.expected != nullptr
              ? value_of(array.format, read_element(array.expected, array.format, i))
              : slots[program.result[k]].exact;
      const Word bits = read_element(array.start, array.format, i);
      if (!array.read && bits == poison_bits(array.format)) {
        findings.add(i, Fault::unwritten);
      } else if (!is_close(array, value_of(array.format, bits), right)) {
        findings.add(i, Fault::wrong_result);
      }
    });
  }
  findings.report(tally);
}
