#pragma once

#include "probe.cuh"

// Checks a user's kernel: each result must lie within a tolerance of the right one. Both kernels
// take a tally for each output.

// Finds how large the results are. Wrong ones cannot hide behind that: the largest would fail.
extern "C" __global__ void gauge_arrays(const Probe probe, OwnTally* tallies) {
  for (int k = 0; k < probe.program.outputs; ++k) {
    const ProbeArray& array = probe.arrays[probe.out[k]];
    double squares = 0;
    Word finite = 0;
    for_each_index(0, array.elements, [&](long long i) {
      const double got = value_of(array.format, read_element(array.start, array.format, i));
      if (!(got * got < infinite())) return;
      squares += got * got;
      ++finite;
    });
    tally_up(&tallies[k].squares, squares);
    tally_up(&tallies[k].finite, finite);
  }
}

extern "C" __global__ void compare_arrays(const Probe probe, OwnTally* tallies) {
  Findings findings;
  verify_untouched(probe, findings);
  const Program& program = probe.program;
  for (int k = 0; k < program.outputs; ++k) {
    const ProbeArray& array = probe.arrays[probe.out[k]];
    const Format format = array.format;
    const double rms = sqrt(tallies[k].squares / fmax(1.0, static_cast<double>(tallies[k].finite)));
    Word due = 0, stuck = 0;
    for_each_index(0, array.elements, [&](long long i) {
      Traced slots[most_slots];
      run_program(
          program, [&](int input) { return input_value(probe, input, i); }, slots);
      const double right = array.expected != nullptr
                               ? value_of(format, read_element(array.expected, format, i))
                               : slots[program.result[k]].exact;
      const Word bits = read_element(array.start, format, i);
      const Word before = initial(probe, probe.out[k], i);
      if (!array.read && bits == before) {
        findings.add(i, Fault::unwritten);
      } else if (!is_close(value_of(format, bits), right, format, array.tolerance, rms)) {
        findings.add(i, Fault::wrong_result);
      }
      if (!array.read || rounded(format, right) == value_of(format, before)) return;
      ++due;
      if (bits == before) ++stuck;
    });
    tally_up(&tallies[k].due, due);
    tally_up(&tallies[k].stuck, stuck);
  }
  findings.report(&tallies->finding);
}
