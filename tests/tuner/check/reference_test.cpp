#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "tests/tuner/families/support.hpp"
#include "tuner/check/data.hpp"
#include "tuner/check/probe.hpp"

namespace vectune {
namespace {

#define __device__
#include "templates/probe/reference.cuh"

/// A 16-bit format, from its definition.
struct Definition {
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

bool is_same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Every bit pattern, beside a random one, a near one, its negative and a subnormal.
void expect_as_defined(Format format, const Definition& definition) {
  std::mt19937 rng(1);
  for (unsigned a = 0; a <= 0xffff; ++a) {
    const double x = definition.value(a);
    ASSERT_TRUE(is_same(value_of(format, a), x)) << std::hex << a;
    ASSERT_TRUE(std::isnan(x) || bits_of(format, x) == a) << std::hex << a;
    const unsigned random = rng() & 0xffff;
    for (const unsigned b : {random, a ^ (random & 0x87ff), a ^ 0x8000, random & 0x807f}) {
      for (const double y : {x + definition.value(b), x * definition.value(b)})
        ASSERT_TRUE(is_same(rounded(format, y), definition.rounded(y))) << y;
    }
  }
}

TEST(Formats, F16IsAsDefined) { expect_as_defined(format_of(Dtype::f16), {10, 15}); }

TEST(Formats, Bf16IsAsDefined) { expect_as_defined(format_of(Dtype::bf16), {7, 127}); }

TEST(Formats, F32IsTheHosts) {
  std::mt19937_64 rng(1);
  const Format f32 = format_of(Dtype::f32);
  for (int i = 0; i < 20'000; ++i) {
    const double x = std::ldexp(static_cast<double>(rng()), static_cast<int>(rng() % 320) - 230);
    ASSERT_EQ(rounded(f32, x), static_cast<float>(x));
    ASSERT_EQ(bits_of(f32, rounded(f32, x)), same_bits<unsigned>(static_cast<float>(x)));
  }
}

Traced run(const Op& op, Dtype dtype, const std::vector<double>& inputs) {
  const Program program = program_of(op, dtype);
  Traced slots[most_slots] = {};
  run_program(
      program, [&](int k) { return inputs[k]; }, slots);
  return slots[program.result[0]];
}

Traced run(const char* text, Dtype dtype, const std::vector<double>& inputs, bool fast = false) {
  return run(*expression(text, {}, fast), dtype, inputs);
}

TEST(Reference, IntegersWrapAround) {
  EXPECT_EQ(run("c = a + b", Dtype::i32, {2147483647, 1}).range.low, -2147483648.0);
  EXPECT_EQ(run("c = a * b", Dtype::i32, {2147483647, 2147483647}).range.low, 1);
}

TEST(Reference, ExactOperationsAllowOneValueAndEachRounds) {
  const double x = 1 + 0x1p-23;
  const Traced twice = run("c = a * a - 1", Dtype::f32, {x});
  EXPECT_EQ(twice.exact, 0x1p-22 + 0x1p-46);
  EXPECT_EQ(twice.range.low, 0x1p-22);
  EXPECT_EQ(twice.range.high, 0x1p-22);
  EXPECT_EQ(run("c = fma(a, a, -1)", Dtype::f32, {1 + 0x1p-12}).range.high, 0x1p-11 + 0x1p-24);
}

TEST(Reference, AFunctionAllowsItsDocumentedErrorAndNoMore) {
  const double e = std::exp(1.0);
  const Range precise = run("c = exp(a)", Dtype::f32, {1}).range;
  EXPECT_TRUE(precise.holds(e * (1 + 19 * 0x1p-23)));
  EXPECT_FALSE(precise.holds(e * (1 + 21 * 0x1p-23)));
  const Range fast = run("c = exp(a)", Dtype::f32, {1}, true).range;
  EXPECT_TRUE(fast.holds(e * (1 - 0x1p-10)));
  EXPECT_FALSE(fast.holds(e * (1 - 0x1p-9)));
}

TEST(Reference, AChoiceThatTheErrorCouldTurnAllowsBothSides) {
  const Range open = run("c = exp(a) < 1 ? 10 : 20", Dtype::f32, {0}).range;
  EXPECT_TRUE(open.holds(10) && open.holds(20) && !open.holds(21));
  const Range clear = run("c = exp(a) < 1 ? log(-1) : 20", Dtype::f32, {1}).range;
  EXPECT_TRUE(clear.holds(20) && !clear.holds(10));
  EXPECT_TRUE(run("c = 1 / log(a)", Dtype::f32, {1}).range.is_unknown());
}

TEST(Reference, RowsAreRoundedAsTheirWayOfAccumulatingSays) {
  const auto sum = [](const char* how) {
    const OpPtr op = op_for({{"op", "sum_rows"}, {"rows", "4"}, {"accumulate", how}});
    return run(*op, Dtype::f16, {2048, 1, 1, 1}).range.low;
  };
  EXPECT_EQ(sum("f32"), 2051);
  EXPECT_EQ(sum("native"), 2048);
  EXPECT_EQ(sum("pairwise"), 2050);
}

TEST(TimingData, IsVaried) {
  const Format f16 = format_of(Dtype::f16);
  const Data data = timing_data(*find_op("add"), Dtype::f16, 1).front();
  int repeats = 0;
  int negative = 0;
  for (long long i = 0; i < 10'000; ++i) {
    const Word a = input_at(f16, data, 0, i);
    ASSERT_LT(std::abs(value_of(f16, a)), 2);
    negative += value_of(f16, a) < 0 ? 1 : 0;
    repeats +=
        a == input_at(f16, data, 1, i) || a == input_at(f16, data, 0, i + (1LL << 32)) ? 1 : 0;
  }
  EXPECT_LT(repeats, 10);
  EXPECT_NEAR(negative, 5000, 300);
}

TEST(TimingData, KeepsResultsFiniteThroughAWholeSample) {
  const Format f16 = format_of(Dtype::f16);
  for (const char* text : {"c = log(a)", "c = sqrt(a - 1)", "c = c * c", "c = 1.1 * c / a"}) {
    const OpPtr op = expression(text);
    const Formula& formula = op->formula;
    const Data data = timing_data(*op, Dtype::f16, 65).front();
    for (int i = 100; i < 200; ++i) {
      std::vector<double> inputs = {value_of(f16, input_at(f16, data, 0, i)),
                                    value_of(f16, input_at(f16, data, 1, i))};
      for (int launch = 0; launch < 65; ++launch) {
        const double result = rounded(f16, run(*op, Dtype::f16, inputs).exact);
        ASSERT_TRUE(std::isfinite(result)) << text;
        if (formula.arrays.back().read) inputs[formula.inputs() - 1] = result;
      }
    }
  }
}

TEST(TimingData, ASumOfAnyLengthIsExactInEveryDtype) {
  const Format bf16 = format_of(Dtype::bf16);
  const Data data = timing_data(*find_op("sum"), Dtype::bf16, 1).front();
  double sum = 0;
  for (long long i = 0; i < 5000; ++i) {
    sum += value_of(bf16, input_at(bf16, data, 0, i));
    ASSERT_EQ(sum, telescoped(i + 1));
    ASSERT_EQ(rounded(bf16, sum), sum);
  }
}

}  // namespace
}  // namespace vectune
