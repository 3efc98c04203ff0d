#pragma once

#include <array>
#include <string>
#include <string_view>

namespace vectune {

enum class Dtype { f16, bf16, f32, f64, i32 };

struct DtypeFacts {
  std::string_view names;  ///< The first is stored, and names its file in templates/numbers/.
  int bytes;
  int fraction_bits;  ///< 0 for an integer.
  Dtype computes_in;
  double tolerance;  ///< For a check by tolerance that names none.
  std::string_view cuda_type;
  std::string_view cuda_header;
  std::string_view declared_as;  ///< In a user's source, less `std::` and `__`.
  std::string_view torch_name;
};

/// In the order of the enum. Lists are separated by spaces.
inline constexpr auto dtype_table = std::to_array<DtypeFacts>({
    {"f16 half fp16 float16 __half", 2, 10, Dtype::f32, 4e-3, "__half", "cuda_fp16.h", "half half2",
     "torch.float16"},
    {"bf16 bfloat16 __nv_bfloat16 nv_bfloat16", 2, 7, Dtype::f32, 3e-2, "__nv_bfloat16",
     "cuda_bf16.h", "nv_bfloat16 nv_bfloat162", "torch.bfloat16"},
    {"f32 float fp32 float32 single", 4, 23, Dtype::f32, 1e-5, "float", "cuda_runtime.h", "float",
     "torch.float32"},
    {"f64 double fp64 float64", 8, 52, Dtype::f64, 1e-12, "double", "cuda_runtime.h", "double",
     "torch.float64"},
    {"i32 int int32 int32_t s32", 4, 0, Dtype::i32, 0, "int", "cuda_runtime.h", "int int32_t",
     "torch.int32"},
});

constexpr const DtypeFacts& facts_of(Dtype dtype) {
  return dtype_table.at(static_cast<int>(dtype));
}
constexpr int element_bytes(Dtype dtype) { return facts_of(dtype).bytes; }
constexpr Dtype computes_in(Dtype dtype) { return facts_of(dtype).computes_in; }
constexpr bool is_integer(Dtype dtype) { return facts_of(dtype).fraction_bits == 0; }
inline std::string cuda_type(Dtype dtype) { return std::string(facts_of(dtype).cuda_type); }

}  // namespace vectune
