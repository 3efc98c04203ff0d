#pragma once

#include "program_inputs.cuh"
#include "sweep.cuh"

// The kernels that check a config: they fill the arrays, digest them, and verify them.

// `which` has a bit for each array.
extern "C" __global__ void fill_arrays(const Probe probe, unsigned which) {
  for (int array = 0; array < probe.count; ++array) {
    if ((which >> array & 1) == 0) continue;
    const ProbeArray own = probe.arrays[array];
    for_each_index(-guard_elements, own.elements + guard_elements, [&](long long i) {
      write_element(own.start, own.format, i, initial(probe, array, i));
    });
  }
}

// Runs at the speed of memory, which `verify_arrays` is far from.
extern "C" __global__ void digest_arrays(const Probe probe, Tally* tally) {
  struct alignas(16) Pair {
    Word word[2];
  };
  Word digest = 0;
  for (int array = 0; array < probe.count; ++array) {
    const ProbeArray own = probe.arrays[array];
    const long long guard = guard_elements * own.format.bytes / 16;
    const long long inside = own.elements * own.format.bytes / 16;
    for_each_index(-guard, inside + guard, [&](long long i) {
      if (!own.read && !own.written && 0 <= i && i < inside) return;
      const Pair pair = static_cast<const Pair*>(own.start)[i];
      Word mixed = static_cast<Word>(16 * i + array) * 0x9e3779b97f4a7c15ull;
      for (const Word word : pair.word) {
        mixed = (mixed ^ word) * 0xd6e8feb86659fd93ull;
        mixed ^= mixed >> 32;
      }
      digest += mixed;
    });
  }
  tally_up(&tally->digest, digest);
}

// The guards, and the arrays that are only read.
__device__ inline void verify_untouched(const Probe& probe, Findings& findings) {
  for (int array = 0; array < probe.count; ++array) {
    const ProbeArray own = probe.arrays[array];
    for_each_index(-guard_elements, own.elements + guard_elements, [&](long long i) {
      const bool inside = 0 <= i && i < own.elements;
      if (inside && (own.written || !own.read)) return;
      if (read_element(own.start, own.format, i) == initial(probe, array, i)) return;
      findings.add(i, inside ? Fault::input_changed : Fault::guard_overwritten);
    });
  }
}

extern "C" __global__ void verify_arrays(const Probe probe, Tally* tally) {
  Findings findings;
  verify_untouched(probe, findings);

  const Format format = probe.arrays[0].format;
  const Program& program = probe.program;
  const bool is_total = program.shape == Program::Shape::total;
  Errors errors;
  for_each_index(0, is_total ? 1 : probe.n, [&](long long i) {
    Traced slots[most_slots];
    const auto input = [&](int k) -> double {
      return is_total ? telescoped(probe.n) : input_value(probe, k, i);
    };
    run_program(program, input, slots);
    for (int k = 0; k < program.outputs; ++k) {
      const ProbeArray& array = probe.arrays[probe.out[k]];
      const Word bits = read_element(array.start, format, i);
      const double got = value_of(format, bits);
      const auto [exact, range] = slots[program.result[k]];
      const bool is_unwritten = !array.read && got != got && bits == poison_bits(format);
      const bool fits = range.is_unknown() ||
                        Range{rounded(format, range.low), rounded(format, range.high)}.holds(got);
      const bool is_other_zero = program.exact_zeros && got == 0 && range.is_point() &&
                                 (same_bits<Word>(got) ^ same_bits<Word>(range.low)) >> 63 != 0;
      if (is_unwritten || is_other_zero || !fits) findings.add(i, Fault::wrong_result);
      errors.add(got, exact);
    }
  });
  errors.report(tally);
  findings.report(&tally->finding);
}
