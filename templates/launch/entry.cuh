#pragma once

#include "arrays.cuh"

// This and `launch` are static: each source file may be built for other architectures.
template <class Op, class Config>
static __global__ void __launch_bounds__(Config::block) kernel(const Arrays<Op> v) {
  Config::run(v);
}

// What a launch has to know about one kernel on one device.
struct alignas(8) Fit {
  unsigned blocks_per_wave;  // Never 0 once known.
  unsigned short shared_bytes;
  bool can_wait;
};
