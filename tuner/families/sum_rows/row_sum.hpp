#pragma once

#include "tuner/lang/formula.hpp"

namespace vectune {

/// The options of `sum_rows`.
struct RowSum {
  static constexpr int max_rows = 16;
  /// What an interleaved row has in each group, and what a producer hands over at a time.
  static constexpr int piece_bytes = 128;

  enum class Layout { planar, interleaved };
  enum class Accumulate { f32, native, pairwise };
  enum class Producers { none, store, atomic, vector_atomic };
  enum class Pieces { ordered, scattered };

  int rows = 0;
  Layout layout = Layout::planar;
  Accumulate accumulate = Accumulate::f32;
  Producers producers = Producers::none;
  Pieces pieces = Pieces::ordered;

  bool has_producers() const { return producers != Producers::none; }
  bool is_planar() const { return layout == Layout::planar; }
  bool is_atomic() const {
    return producers == Producers::atomic || producers == Producers::vector_atomic;
  }

  bool operator==(const RowSum&) const = default;
};

/// Sets `rows`, `layout`, `accumulate`, `producers` or `pieces`. Throws bad input for a bad value.
void set_option(RowSum& how, std::string_view option, std::string_view text);

/// The options that matter to `how`, each as its name and value.
std::vector<std::pair<std::string, std::string>> options_of(const RowSum& how);

/// With the options that do not matter at fixed values, so that equal ways compare equal.
RowSum normalized(RowSum how);

/// "sum_rows rows=5 layout=planar accumulate=f32", and back. That throws bad input for a bad value.
std::string key_of(const RowSum& how);
RowSum parse_row_sum(std::string_view key);

/// The adds in their order. Arrays 0 to K - 1 are the rows, and the last is the sum.
Formula formula_of(const RowSum& how);

}  // namespace vectune
