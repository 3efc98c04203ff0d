#pragma once

// What a node of a formula does.
enum class Operation : unsigned char {
  // Leaves.
  input,
  scalar,
  constant,
  // Along a row, or each group of its columns.
  sum,
  mean,
  amax,
  amin,
  rotate_half,
  // Exact: the true result, rounded.
  add,
  sub,
  mul,
  div,
  neg,
  less,
  less_equal,
  equal,
  not_equal,
  select,
  abs,
  min,
  max,
  fma,
  sqrt,
  floor,
  ceil,
  trunc,
  rint,
  // Approximate.
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  pow,
  rsqrt,
  sin,
  cos,
  tan,
  atan,
  tanh,
  erf,
  sigmoid,
  silu,
  gelu,
  gelu_tanh,
  softplus,
};

constexpr Operation first_approximate = Operation::exp;
