#pragma once

#include "quantities.cuh"

// A job's quantity. Once a step overflows or divides by zero, it does not exist.
struct Number {
  long long value;
  bool exists;

  constexpr Number(long long number = 0, bool does = true) : value(number), exists(does) {}
  constexpr bool is_within(long long least, long long most) const {
    return exists && least <= value && value <= most;
  }
};

constexpr bool holds(Number condition) { return condition.exists && condition.value != 0; }
constexpr bool is_safe(double estimate) { return -9.2e18 < estimate && estimate < 9.2e18; }
constexpr Number from(Number a, Number b, long long value) { return {value, a.exists && b.exists}; }

constexpr Number operator+(Number a, Number b) {
  return is_safe(1.0 * a.value + b.value) ? from(a, b, a.value + b.value) : Number(0, false);
}
constexpr Number operator-(Number a, Number b) {
  return is_safe(1.0 * a.value - b.value) ? from(a, b, a.value - b.value) : Number(0, false);
}
constexpr Number operator*(Number a, Number b) {
  return is_safe(1.0 * a.value * b.value) ? from(a, b, a.value * b.value) : Number(0, false);
}
constexpr Number operator/(Number a, Number b) {
  return b.value != 0 ? from(a, b, a.value / b.value) : Number(0, false);
}
constexpr Number operator%(Number a, Number b) { return a - a / b * b; }
constexpr Number cdiv(Number a, Number b) {
  return b.value != 0 ? from(a, b, cdiv(a.value, b.value)) : Number(0, false);
}
constexpr Number min(Number a, Number b) { return from(a, b, min(a.value, b.value)); }
constexpr Number max(Number a, Number b) { return from(a, b, max(a.value, b.value)); }
constexpr Number isqrt(Number a) { return {isqrt(a.value), a.exists && a.value >= 0}; }

constexpr Number operator==(Number a, Number b) { return from(a, b, a.value == b.value); }
constexpr Number operator!=(Number a, Number b) { return from(a, b, a.value != b.value); }
constexpr Number operator<(Number a, Number b) { return from(a, b, a.value < b.value); }
constexpr Number operator<=(Number a, Number b) { return from(a, b, a.value <= b.value); }
constexpr Number operator>(Number a, Number b) { return b < a; }
constexpr Number operator>=(Number a, Number b) { return b <= a; }
constexpr Number operator&&(Number a, Number b) { return holds(a) ? b : a; }
constexpr Number operator||(Number a, Number b) { return holds(a == 0) ? b : a; }
