#include "tuner/core/problem.hpp"

#include <array>

#include <algorithm>
#include <vector>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

struct DtypeFacts {
  int bytes;
  std::vector<std::string> names;  // The first is canonical.
};

/// In the order of the enum.
const std::vector<DtypeFacts>& dtypes() {
  static const std::vector<DtypeFacts> table = {
      {2, {"f16", "half", "fp16", "float16", "__half"}},
      {2, {"bf16", "bfloat16", "__nv_bfloat16", "nv_bfloat16"}},
      {4, {"f32", "float", "fp32", "float32", "single"}},
      {8, {"f64", "double", "fp64", "float64"}},
      {4, {"i32", "int", "int32", "int32_t", "s32"}},
  };
  return table;
}

}  // namespace

Dtype parse_dtype(std::string_view text) {
  std::string word = lowercase(trim(text));
  if (word.starts_with("torch.")) word.erase(0, word.find('.') + 1);
  std::vector<std::string> canonical;
  for (const DtypeFacts& facts : dtypes()) {
    if (std::count(facts.names.begin(), facts.names.end(), word) != 0) {
      return static_cast<Dtype>(canonical.size());
    }
    canonical.push_back(facts.names.front());
  }
  throw unknown_word("dtype", text, canonical);
}

std::string name_of(Dtype dtype) { return dtypes()[static_cast<int>(dtype)].names.front(); }

int element_bytes(Dtype dtype) { return dtypes()[static_cast<int>(dtype)].bytes; }

std::string cuda_type(Dtype dtype) {
  constexpr std::array types = {"__half", "__nv_bfloat16", "float", "double", "int"};
  return types[static_cast<int>(dtype)];
}

Cache parse_cache(std::string_view text) {
  const std::string word = lowercase(trim(text));
  if (word == "cold") return Cache::cold;
  if (word == "warm") return Cache::warm;
  throw unknown_word("cache state", text, {"cold", "warm"});
}

std::string name_of(Cache cache) { return cache == Cache::cold ? "cold" : "warm"; }

}  // namespace vectune
