// The inline PTX that only computes. Narrow formats are converted by the toolkit's own host code.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cmath>

#include "tests/emulated/half.hpp"
#include "tests/emulated/instruction.hpp"

namespace emulator {
namespace {

float real(std::uint64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
void set(std::uint64_t operand, float value) {
  output(operand) = std::bit_cast<std::uint32_t>(value);
}
std::uint32_t halves(float low, float high) { return to_half(low) | to_half(high) * 0x10000u; }
std::uint32_t to_bf16(std::uint64_t bits) {
  return __nv_bfloat16_raw(__float2bfloat16_rn(real(bits))).x;
}
float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0f, x) : x; }

template <__nv_fp8_interpretation_t Format>
void to_fp8(Operands x, std::size_t) {
  *std::bit_cast<std::uint16_t*>(x[0]) =
      __nv_cvt_float2_to_fp8x2({real(x[1]), real(x[2])}, __NV_SATFINITE, Format);
}

void from_e4m3(Operands x, std::size_t) {
  const __half2_raw both = __nv_cvt_fp8x2_to_halfraw2(static_cast<std::uint16_t>(x[1]), __NV_E4M3);
  output(x[0]) = both.x | both.y * 0x10000u;
}

// `a` and `b` are the inputs. An instruction that works in place has `own`.
#define REAL(start, value)                                                   \
  {                                                                          \
    start, [](Operands x, std::size_t) {                                     \
      [[maybe_unused]] const float own = real(output(x[0])), a = real(x[1]); \
      [[maybe_unused]] const auto b = [&] { return real(x[2]); };            \
      set(x[0], value);                                                      \
    }                                                                        \
  }

constexpr Instruction arithmetic[] = {
    REAL("add.rn.f32 ", a + b()),
    REAL("sub.rn.f32 ", a - b()),
    REAL("mul.rn.f32 ", (a * b())),
    REAL("div.rn.f32 ", a / b()),
    REAL("min.f32 ", std::fmin(a, b())),
    REAL("max.f32 ", std::fmax(a, b())),
    REAL("min.NaN.f32 ", std::isunordered(a, b()) ? NAN : std::fmin(a, b())),
    REAL("max.NaN.f32 ", std::isunordered(a, b()) ? NAN : std::fmax(a, b())),
    REAL("set.lt.f32.f32 ", a < b()),
    REAL("set.le.f32.f32 ", a <= b()),
    REAL("set.eq.f32.f32 ", a == b()),
    REAL("set.neu.f32.f32 ", a != b()),
    REAL("neg.f32 ", -own),
    REAL("abs.f32 ", std::fabs(own)),
    REAL("sqrt.", std::sqrt(own)),
    REAL("cvt.rmi.f32.f32 ", std::floor(own)),
    REAL("cvt.rni.f32.f32 ", std::rint(own)),
    REAL("fma.rn.f32 %0, %1, %2, %0;", std::fma(a, b(), own)),
    REAL("rcp.approx.ftz.f32 ", flushed(1 / flushed(own))),
    REAL("ex2.approx.ftz.f32 ", flushed(std::exp2(own))),
    REAL("div.full.f32 %0, %0, %1;", own / a),
    REAL("cvt.f32.f16 ", from_half(x[1] & 0xffff)),
    {"add.rn.f16x2 %0, %0, %1;",
     [](Operands x, std::size_t) { output(x[0]) = add_halves(output(x[0]), x[1]); }},
    {"cvt.rn.f16x2.f32 %0, %2, %1;",
     [](Operands x, std::size_t) { output(x[0]) = halves(real(x[1]), real(x[2])); }},
    {"{ .reg .b16 l, h; cvt.rn.f16.f32 l, %1;",
     [](Operands x, std::size_t) { output(x[0]) = halves(real(x[1]), real(x[2])); }},
    {"cvt.rn.bf16x2.f32 %0, %2, %1;",
     [](Operands x, std::size_t) { output(x[0]) = to_bf16(x[1]) | to_bf16(x[2]) << 16; }},
    {"cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;", to_fp8<__NV_E4M3>},
    {"cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;", to_fp8<__NV_E5M2>},
    {"cvt.rn.f16x2.e4m3x2 ", from_e4m3},
};

#undef REAL

}  // namespace

float from_half(std::uint32_t bits) {
  return __half2float(__half_raw{static_cast<std::uint16_t>(bits)});
}
std::uint16_t to_half(float value) { return __half_raw(__float2half_rn(value)).x; }

std::uint32_t add_halves(std::uint32_t a, std::uint64_t operand) {
  const auto b = static_cast<std::uint32_t>(operand);
  return halves(from_half(a) + from_half(b), from_half(a >> 16) + from_half(b >> 16));
}

std::span<const Instruction> arithmetic_instructions() { return arithmetic; }

}  // namespace emulator
