#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tuner/core/cache_state.hpp"
#include "tuner/core/dtype.hpp"

namespace vectune {

/// Takes the canonical names and the usual aliases (`half`, `float32`), in any letter case.
Dtype parse_dtype(std::string_view text);
std::string name_of(Dtype dtype);
/// Of those that built-in ops take.
std::vector<std::string> dtype_names();

Cache parse_cache(std::string_view text);
std::string name_of(Cache cache);
std::vector<std::string> cache_names();

/// A problem less its size: what one exported function computes.
struct Workload {
  std::string op;  ///< An op's key.
  Dtype dtype = Dtype::f16;
  Cache cache = Cache::cold;

  auto operator<=>(const Workload&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A shape: the size along each of an op's axes.
using Extents = std::vector<std::uint64_t>;

/// Orders shapes by their last axis, then by the one before. Lists of shapes ascend so.
struct ShapeOrder {
  bool operator()(const Extents& a, const Extents& b) const;
};

struct Problem {
  Workload workload;
  std::uint64_t n = 0;
  Extents shape;  ///< Empty for an op with one axis. Else `n` is its product.

  Problem in_state(Cache cache) const { return {{workload.op, workload.dtype, cache}, n, shape}; }
  /// Along each of the op's axes.
  Extents extents() const { return shape.empty() ? std::vector{n} : shape; }

  auto operator<=>(const Problem&) const = default;  // NOLINT(modernize-use-nullptr)
};

Problem problem_at(const Workload& workload, const Extents& extents);

}  // namespace vectune
