#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vectune {

enum class Dtype { f16, bf16, f32, f64, i32 };

/// Takes the canonical names and the usual aliases (`half`, `float32`), in any letter case.
Dtype parse_dtype(std::string_view text);
std::string name_of(Dtype dtype);
int element_bytes(Dtype dtype);
/// "__half" for f16.
std::string cuda_type(Dtype dtype);

enum class Cache { cold, warm };

Cache parse_cache(std::string_view text);
std::string name_of(Cache cache);

/// A problem less its size: what one exported function computes.
struct Workload {
  std::string op;  ///< An op's key.
  Dtype dtype = Dtype::f16;
  Cache cache = Cache::cold;

  bool operator==(const Workload&) const = default;
};

struct Problem {
  Workload workload;
  std::uint64_t n = 0;

  bool operator==(const Problem&) const = default;
};

}  // namespace vectune
