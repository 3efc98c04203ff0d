#pragma once

#include "formats.cuh"

// Runs a formula in f64. Beside each exact value it keeps the range that a correct kernel's value
// lies in. The range is one point until an approximate function widens it.

struct Range {
  double low;
  double high;

  __device__ bool is_point() const { return low == high || low != low; }
  __device__ bool is_unknown() const { return high - low > 1.7e308; }
  __device__ bool holds(double x) const {
    return is_unknown() || (low != low ? x != x : low <= x && x <= high);
  }
};

struct Traced {
  double exact;
  Range range;
};

__device__ inline double infinite() { return same_bits<double>(Word{0x7ff} << 52); }
__device__ inline Range unknown() { return {-infinite(), infinite()}; }

// Approximate functions take most of the time to compile. This has a bit for each that is needed.
#ifndef VECTUNE_USED
#define VECTUNE_USED (~0ull)
#endif
template <Operation Function>
constexpr bool is_used = (VECTUNE_USED >> (int(Function) - int(first_approximate)) & 1) != 0;

__device__ inline double apply(Operation operation, double x, double y, double z, Format working) {
  const auto wrapped_product = [&] {
    return static_cast<int>(static_cast<long long>(x) * static_cast<long long>(y));
  };
  const bool integer = working.fraction_bits == 0;
  if (operation == Operation::gelu_tanh) z = 1.5957691216057308 * (x + 0.044715 * x * x * x);
  // clang-format off
  switch (operation) {
    case Operation::add: return x + y;
    case Operation::sub: return x - y;
    case Operation::mul: return integer ? wrapped_product() : x * y;
    case Operation::div: return x / y;
    case Operation::neg: return -x;
    case Operation::less: return x < y;
    case Operation::less_equal: return x <= y;
    case Operation::equal: return x == y;
    case Operation::not_equal: return x != y;
    case Operation::select: return x != 0 ? y : z;
    case Operation::abs: return fabs(x);
    case Operation::min: return x < y || y != y ? x : y;
    case Operation::max: return x > y || y != y ? x : y;
    case Operation::fma:
      if (integer) return wrapped_product() + z;
      // The one operation for which rounding to f64 and then to f32 can differ from rounding once.
      if (working.bytes == 4) return fmaf(float(x), float(y), float(z));
      return fma(x, y, z);
    case Operation::sqrt: return sqrt(x);
    case Operation::floor: return floor(x);
    case Operation::ceil: return ceil(x);
    case Operation::trunc: return trunc(x);
    case Operation::rint: return rint(x);
    case Operation::exp: return is_used<Operation::exp> ? exp(x) : x;
    case Operation::exp2: return is_used<Operation::exp2> ? exp2(x) : x;
    case Operation::expm1: return is_used<Operation::expm1> ? expm1(x) : x;
    case Operation::log: return is_used<Operation::log> ? log(x) : x;
    case Operation::log2: return is_used<Operation::log2> ? log2(x) : x;
    case Operation::log10: return is_used<Operation::log10> ? log10(x) : x;
    case Operation::log1p: return is_used<Operation::log1p> ? log1p(x) : x;
    case Operation::pow: return is_used<Operation::pow> ? pow(x, y) : x;
    case Operation::rsqrt: return is_used<Operation::rsqrt> ? 1 / sqrt(x) : x;
    case Operation::sin: return is_used<Operation::sin> ? sin(x) : x;
    case Operation::cos: return is_used<Operation::cos> ? cos(x) : x;
    case Operation::tan: return is_used<Operation::tan> ? tan(x) : x;
    case Operation::atan: return is_used<Operation::atan> ? atan(x) : x;
    case Operation::tanh: return is_used<Operation::tanh> ? tanh(x) : x;
    case Operation::erf: return is_used<Operation::erf> ? erf(x) : x;
    case Operation::sigmoid: return is_used<Operation::sigmoid> ? 1 / (1 + exp(-x)) : x;
    case Operation::silu: return is_used<Operation::silu> ? x / (1 + exp(-x)) : x;
    case Operation::gelu_tanh: return is_used<Operation::gelu_tanh> ? x / (1 + exp(-z)) : x;
    case Operation::gelu: return is_used<Operation::gelu> ? x * erfc(-x / sqrt(2.0)) / 2 : x;
    case Operation::softplus: return is_used<Operation::softplus> ? (x > 40 ? x : log1p(exp(x))) : x;
    default: return x;
  }
  // clang-format on
}

__device__ inline Range widened(Range range, double relative, double absolute) {
  const auto moved = [&](double x, double way) {
    return fabs(x) == infinite() ? x : x + way * (relative * fabs(x) + absolute);
  };
  return {moved(range.low, -1), moved(range.high, 1)};
}

// Whether the operation's least and greatest values may lie elsewhere than at its operands' ends
// and at zero, by more than the slope of a wave explains.
__device__ inline bool escapes(Operation operation, const Range* of, Range seen) {
  if (operation == Operation::div) return of[1].holds(0);
  if (operation == Operation::pow || operation == Operation::rsqrt) return of[0].holds(0);
  if (operation == Operation::tan) {
    const double pi = 3.141592653589793;
    return floor(of[0].low / pi + 0.5) != floor(of[0].high / pi + 0.5) || seen.high > 1e6;
  }
  const bool compares = operation == Operation::equal || operation == Operation::not_equal;
  return compares && !(of[0].is_point() && of[1].is_point()) && of[0].low <= of[1].high &&
         of[1].low <= of[0].high;
}

// The bounds here are those of docs/ops.md.
__device__ inline Traced trace(const Program& program, const Instruction& step,
                               const Traced* slots) {
  const Operation operation = step.operation;
  const bool approximate =
      operation >= first_approximate ||
      (program.fast_math && (operation == Operation::div || operation == Operation::sqrt));
  const double epsilon = power_of_two(-program.working.fraction_bits);
  double exact[3] = {};
  Range of[3] = {};
  for (int k = 0; k < step.arity; ++k) {
    exact[k] = slots[step.from[k]].exact;
    of[k] = slots[step.from[k]].range;
  }
  if (approximate) of[0] = widened(of[0], 4 * epsilon, 0);
  if (operation == Operation::select && !of[0].is_unknown()) {
    if (!of[0].holds(0)) of[2] = {};
    if (of[0].low == 0 && of[0].high == 0) of[1] = {};
  }

  int corners = 1;
  bool is_known = true;
  for (const Range& range : of) {
    corners *= range.is_point() ? 1 : 3;
    is_known = is_known && !range.is_unknown();
  }
  Traced result{0, {infinite(), -infinite()}};
  for (int corner = -1; corner < corners; ++corner) {
    double x[3];
    for (int k = 0, rest = corner; k < 3; ++k) {
      const Range range = of[k];
      const int which = range.is_point() ? 0 : rest % 3;
      if (!range.is_point()) rest /= 3;
      const double nearest_zero = range.low > 0 ? range.low : range.high < 0 ? range.high : 0;
      x[k] = corner < 0   ? exact[k]
             : which == 0 ? range.low
             : which == 1 ? range.high
                          : nearest_zero;
    }
    const bool is_exact = corner < 0 && program.working.fraction_bits != 0;
    const double value =
        apply(operation, x[0], x[1], x[2], is_exact ? Format{8, 52} : program.working);
    if (corner < 0) {
      result.exact = is_exact ? value : rounded(program.working, value);
    } else if (value != value) {
      result.range = corners == 1 && is_known ? Range{value, value} : unknown();
      return result;
    } else {
      result.range = {fmin(result.range.low, value), fmax(result.range.high, value)};
    }
  }
  if (!is_known || escapes(operation, of, result.range)) return {result.exact, unknown()};

  if (approximate) {
    const bool waves = operation == Operation::sin || operation == Operation::cos ||
                       (operation >= Operation::silu && operation <= Operation::gelu_tanh);
    const double width = of[0].high - of[0].low;
    const double crest = waves && width > 0 ? fmin(width * width, 2.0) : 0;
    result.range = program.fast_math
                       ? widened(result.range, power_of_two(-10), crest + power_of_two(-20))
                       : widened(result.range, 16 * epsilon, crest + power_of_two(-100));
  }
  result.range = {rounded(program.working, result.range.low),
                  rounded(program.working, result.range.high)};
  return result;
}

// `input(k)` gives the value of input k. The outputs are left in `slots`, not yet in their dtype.
template <class Input>
__device__ inline void run_program(const Program& program, Input input, Traced* slots) {
  double magnitude = 0;
  for (int i = 0; i < program.length; ++i) {
    const Instruction& step = program.code[i];
    if (step.arity > 0) {
      slots[step.to] = trace(program, step, slots);
    } else {
      const double x = step.operation == Operation::input ? input(step.from[0]) : step.number;
      const double held = step.operation == Operation::constant ? rounded(program.working, x) : x;
      slots[step.to] = {x, {held, held}};
      magnitude += fabs(x);
    }
  }
  if (!program.any_order) return;
  Traced& sum = slots[program.result[0]];
  const double slack =
      program.inputs * power_of_two(-1 - program.working.fraction_bits) * magnitude;
  sum.range = {sum.exact - slack, sum.exact + slack};
}

// Where element `i` of input `k` lies: in the array of this pointer, at this index.
struct Place {
  int pointer;
  long long index;
};

__device__ inline Place place_of(const Program& program, long long n, int element_bytes, int k,
                                 long long i) {
  if (program.shape == Program::Shape::elementwise) return {k, i};
  if (program.shape == Program::Shape::planar_rows) return {0, k * n + i};
  const long long per_piece = 128 / element_bytes;
  return {0, i + (i / per_piece * (program.inputs - 1) + k) * per_piece};
}
