#pragma once

#include "test_case.cuh"

__device__ bool has_fast_exp;

__global__ void compare_exps(float x) {
  has_fast_exp = true;
  for (int i = 0; i < 32; ++i, x += 0.7f) has_fast_exp &= expf(x) == __expf(x);
}

// Widens the program's bounds if this was built with --use_fast_math. No macro tells of that flag,
// which turns one function into the other.
inline void allow_for_flags(Program& program) {
  const auto is_approximate = [](Instruction step) { return step.operation >= first_approximate; };
  if (std::none_of(program.code, program.code + program.length, is_approximate)) return;
  bool found = false;
  compare_exps<<<1, 1>>>(40);
  require(cudaMemcpyFromSymbol(&found, has_fast_exp, sizeof found), "checking");
  program.fast_math |= found;
}
