#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>

#define __device__
#include "templates/probe/reference.cuh"

namespace {

/// A 16-bit format, from its definition and in doubles.
struct Format {
  int fraction_bits;
  int bias;

  double value(unsigned bits) const {
    const int exponent = static_cast<int>((bits & 0x7fff) >> fraction_bits);
    const unsigned fraction = bits % (1U << fraction_bits);
    double magnitude = std::ldexp(fraction + (exponent > 0 ? 1U << fraction_bits : 0),
                                  std::max(exponent, 1) - bias - fraction_bits);
    if (exponent == 2 * bias + 1) magnitude = fraction == 0 ? INFINITY : NAN;
    return bits >= 0x8000 ? -magnitude : magnitude;
  }

  double rounded(double x) const {
    if (x == 0 || !std::isfinite(x)) return x;
    const double step = std::ldexp(1, std::max(std::ilogb(x), 1 - bias) - fraction_bits);
    const double nearest = std::nearbyint(x / step) * step;
    return std::abs(nearest) < std::ldexp(1, bias + 1) ? nearest : x * INFINITY;
  }
};

/// Every bit pattern, beside a random one, a near one, its negative and a subnormal.
template <class Reference>
void expect_correctly_rounded(const Format& format) {
  std::mt19937 rng(1);
  for (unsigned a = 0; a <= 0xffff; ++a) {
    const unsigned random = rng() & 0xffff;
    for (const unsigned b : {random, a ^ (random & 0x87ff), a ^ 0x8000, random & 0x807f}) {
      const double expected = format.rounded(format.value(a) + format.value(b));
      const double got = format.value(
          Reference::sum(static_cast<std::uint16_t>(a), static_cast<std::uint16_t>(b)));
      const bool same = got == expected && std::signbit(got) == std::signbit(expected);
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(got) : same) << std::hex << a << " + " << b;
    }
  }
}

TEST(Reference, F16SumsAreCorrectlyRounded) { expect_correctly_rounded<ReferenceF16>({10, 15}); }

TEST(Reference, Bf16SumsAreCorrectlyRounded) { expect_correctly_rounded<ReferenceBf16>({7, 127}); }

TEST(Reference, IntegersWrapAround) {
  EXPECT_EQ(ReferenceI32::sum(0x7fffffff, 1), 0x80000000);
  EXPECT_EQ(ReferenceI32::sum(0xffffffff, 3), 2);
}

TEST(Reference, TimingDataIsVariedAndNeverSumsToNanOrInfinity) {
  const Format f16{10, 15};
  int repeats = 0;
  for (long long i = 0; i < 10'000; ++i) {
    const auto a = input_at<ReferenceF16>(i, 0, false);
    const auto b = input_at<ReferenceF16>(i, 1, false);
    ASSERT_TRUE(std::isfinite(f16.value(ReferenceF16::sum(a, b))));
    repeats += a == b || a == input_at<ReferenceF16>(i + (1LL << 32), 0, false) ? 1 : 0;
  }
  EXPECT_LT(repeats, 10);
}

}  // namespace
