#pragma once

#include "initial.cuh"
#include "reference.cuh"

// What element `i` of an array holds before a launch.
__device__ inline Word initial(const Probe& probe, int array, long long i) {
  const ProbeArray& own = probe.arrays[array];
  if (i < 0 || i >= own.elements) return guard_bits(own.format);
  return own.read ? random_input(own, i) : poison_bits(own.format);
}

// Of the program's input `k`.
__device__ inline double input_value(const Probe& probe, int k, long long i) {
  const Place place = place_of(probe.program, probe.n, probe.arrays[0].format.bytes, k, i);
  const int array = probe.in[place.pointer];
  return value_of(probe.arrays[array].format, initial(probe, array, place.index));
}
