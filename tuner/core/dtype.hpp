#pragma once

#include <array>
#include <string>
#include <string_view>

namespace vectune {

/// A built-in op's is one of those up to `i32`. The rest are for single arrays, or a user's kernel.
enum class Dtype { f16, bf16, f32, f64, i32, i8, u8, i16, u16, u32, i64, u64, boolean, e4m3, e5m2 };

struct DtypeFacts {
  std::string_view names;  ///< The first is stored, and names any file in templates/numbers/.
  int bytes;
  int fraction_bits;  ///< 0 for an integer.
  Dtype computes_in;
  double tolerance;  ///< For a check by tolerance that names none.
  std::string_view cuda_type;
  std::string_view cuda_header;
  std::string_view declared_as;  ///< In a user's source, less `std::` and `__`.
  std::string_view torch_name;
  bool is_unsigned = false;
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
    {"i8 int8 int8_t s8 char", 1, 0, Dtype::i8, 0, "signed char", "cuda_runtime.h", "char int8_t",
     "torch.int8"},
    {"u8 uint8 uint8_t uchar byte", 1, 0, Dtype::u8, 0, "unsigned char", "cuda_runtime.h",
     "uint8_t uchar", "torch.uint8", true},
    {"i16 int16 int16_t s16 short", 2, 0, Dtype::i16, 0, "short", "cuda_runtime.h", "short int16_t",
     "torch.int16"},
    {"u16 uint16 uint16_t ushort", 2, 0, Dtype::u16, 0, "unsigned short", "cuda_runtime.h",
     "uint16_t ushort", "torch.uint16", true},
    {"u32 uint32 uint32_t uint unsigned", 4, 0, Dtype::u32, 0, "unsigned", "cuda_runtime.h",
     "unsigned uint32_t uint", "torch.uint32", true},
    {"i64 int64 int64_t s64 long", 8, 0, Dtype::i64, 0, "long long", "cuda_runtime.h",
     "long int64_t ptrdiff_t", "torch.int64"},
    {"u64 uint64 uint64_t ulong size_t", 8, 0, Dtype::u64, 0, "unsigned long long",
     "cuda_runtime.h", "uint64_t ulong size_t", "torch.uint64", true},
    {"bool", 1, 0, Dtype::boolean, 0, "bool", "cuda_runtime.h", "bool", "torch.bool", true},
    {"e4m3 float8_e4m3fn fp8_e4m3 __nv_fp8_e4m3", 1, 3, Dtype::f32, 0, "__nv_fp8_e4m3",
     "cuda_fp8.h", "", "torch.float8_e4m3fn"},
    {"e5m2 float8_e5m2 fp8_e5m2 __nv_fp8_e5m2", 1, 2, Dtype::f32, 0, "__nv_fp8_e5m2", "cuda_fp8.h",
     "", "torch.float8_e5m2"},
});

constexpr const DtypeFacts& facts_of(Dtype dtype) {
  return dtype_table.at(static_cast<int>(dtype));
}
constexpr int element_bytes(Dtype dtype) { return facts_of(dtype).bytes; }
constexpr Dtype computes_in(Dtype dtype) { return facts_of(dtype).computes_in; }
constexpr bool is_integer(Dtype dtype) { return facts_of(dtype).fraction_bits == 0; }
constexpr bool is_fp8(Dtype dtype) { return element_bytes(dtype) == 1 && !is_integer(dtype); }
constexpr bool is_built_in(Dtype dtype) { return dtype <= Dtype::i32; }
inline std::string cuda_type(Dtype dtype) { return std::string(facts_of(dtype).cuda_type); }

}  // namespace vectune
