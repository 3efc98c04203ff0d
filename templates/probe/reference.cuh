#pragma once

// Test data and the sums that kernels are checked against. It shares no code with the kernels, and
// gets each sum another way: in wider arithmetic, rounded with integers. It is also plain C++.

template <class To, class From>
__device__ inline To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

__device__ inline unsigned scramble(unsigned x) {
  x = (x ^ x >> 16) * 0x9e3779b1u;
  x = (x ^ x >> 15) * 0x85ebca6bu;
  return x ^ x >> 16;
}

// A binary floating-point format, by its unsigned container and the width of its fraction.
template <class Container, int FractionBits>
struct Floating {
  using Bits = Container;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits infinity = (sign - 1) >> FractionBits << FractionBits;

  // The same sign and fraction, with a magnitude from 2^-7 to 2.
  static __device__ Bits tamed(Bits x) {
    const Bits near_one = infinity >> 1 & infinity;
    return static_cast<Bits>((x & ~infinity) | (near_one ^ (x & Bits{7} << FractionBits)));
  }

  static __device__ bool is_nan(Bits x) { return (x & (sign - 1)) > infinity; }
  static __device__ bool equal(Bits x, Bits y) { return x == y || (is_nan(x) && is_nan(y)); }
};

// Drops the low `count` bits, rounding to nearest and ties to even.
__device__ inline unsigned round_off(unsigned x, int count) {
  return (x + (1u << (count - 1)) - 1 + (x >> count & 1)) >> count;
}

// An f32 has more than twice the digits of either 16-bit format, so rounding twice is exact.
struct ReferenceF16 : Floating<unsigned short, 10> {
  // The value times 2^-112, which lines the subnormals of both formats up.
  static __device__ float widened(Bits x) {
    const unsigned magnitude = x & 0x7fffu;
    return same_bits<float>((x & 0x8000u) << 16 | magnitude << 13 |
                            (magnitude >= infinity ? 0x7f800000u : 0u));
  }

  static __device__ Bits sum(Bits a, Bits b) {
    const unsigned wide = same_bits<unsigned>(widened(a) + widened(b));
    const unsigned magnitude = wide & 0x7fffffffu;
    if (magnitude > 0x7f800000u) return 0x7fff;
    const unsigned rounded = round_off(magnitude, 13);
    return static_cast<Bits>((wide >> 16 & sign) | (rounded < infinity ? rounded : infinity));
  }
};

struct ReferenceBf16 : Floating<unsigned short, 7> {
  static __device__ Bits sum(Bits a, Bits b) {
    const unsigned wide = same_bits<unsigned>(same_bits<float>(unsigned{a} << 16) +
                                              same_bits<float>(unsigned{b} << 16));
    return (wide & 0x7fffffffu) > 0x7f800000u ? Bits{0x7fff}
                                              : static_cast<Bits>(round_off(wide, 16));
  }
};

struct ReferenceF32 : Floating<unsigned, 23> {
  static __device__ Bits sum(Bits a, Bits b) {
    const double wide = double{same_bits<float>(a)} + double{same_bits<float>(b)};
    return same_bits<Bits>(static_cast<float>(wide));
  }
};

struct ReferenceF64 : Floating<unsigned long long, 52> {
  static __device__ Bits sum(Bits a, Bits b) {
    return same_bits<Bits>(fma(same_bits<double>(a), 1.0, same_bits<double>(b)));
  }
};

struct ReferenceI32 {
  using Bits = unsigned;
  static __device__ Bits tamed(Bits x) { return x & ~1u; }  // No sum is then all ones, the poison.
  static __device__ bool equal(Bits x, Bits y) { return x == y; }
  static __device__ Bits sum(Bits a, Bits b) { return (a ^ b) + 2 * (a & b); }
};

// Element `i` of input `which`. Being a function of the index, it needs no copy to compare with.
template <class Reference>
__device__ inline typename Reference::Bits input_at(long long i, unsigned which, bool any_bits) {
  const unsigned low = scramble(static_cast<unsigned>(i) ^
                                (2 * static_cast<unsigned>(i >> 32) + which + 1) * 0x632be5abu);
  const auto bits = static_cast<typename Reference::Bits>(
      static_cast<unsigned long long>(scramble(low)) << 32 | low);
  return any_bits ? bits : Reference::tamed(bits);
}
