#include "tuner/source/system_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace vectune {
namespace {

using Table = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// NVRTC has no C library. The 64-bit types are spelled as the toolkit's headers spell them there.
const Table c_types = {{"int8_t", "signed char"},    {"uint8_t", "unsigned char"},
                       {"int16_t", "short"},         {"uint16_t", "unsigned short"},
                       {"int32_t", "int"},           {"uint32_t", "unsigned"},
                       {"int64_t", "long long"},     {"uint64_t", "unsigned long long"},
                       {"intptr_t", "long long"},    {"uintptr_t", "unsigned long long"},
                       {"ssize_t", "long"},          {"uint", "unsigned"},
                       {"ushort", "unsigned short"}, {"ulong", "unsigned long"}};

const Table c_macros = {
    {"CHAR_BIT", "8"},
    {"UCHAR_MAX", "255"},
    {"SHRT_MIN", "(-32768)"},
    {"SHRT_MAX", "32767"},
    {"USHRT_MAX", "65535"},
    {"INT_MIN", "(-2147483647 - 1)"},
    {"INT_MAX", "2147483647"},
    {"UINT_MAX", "4294967295U"},
    {"LONG_MIN", "(-9223372036854775807L - 1)"},
    {"LONG_MAX", "9223372036854775807L"},
    {"ULONG_MAX", "18446744073709551615UL"},
    {"LLONG_MIN", "(-9223372036854775807LL - 1)"},
    {"LLONG_MAX", "9223372036854775807LL"},
    {"ULLONG_MAX", "18446744073709551615ULL"},
    {"INT8_MIN", "(-128)"},
    {"INT8_MAX", "127"},
    {"UINT8_MAX", "255"},
    {"INT16_MIN", "(-32768)"},
    {"INT16_MAX", "32767"},
    {"UINT16_MAX", "65535"},
    {"INT32_MIN", "(-2147483647 - 1)"},
    {"INT32_MAX", "2147483647"},
    {"UINT32_MAX", "4294967295U"},
    {"INT64_MIN", "(-9223372036854775807LL - 1)"},
    {"INT64_MAX", "9223372036854775807LL"},
    {"UINT64_MAX", "18446744073709551615ULL"},
    {"SIZE_MAX", "18446744073709551615UL"},
    {"FLT_MIN", "0x1p-126f"},
    {"FLT_MAX", "0x1.fffffep127f"},
    {"FLT_EPSILON", "0x1p-23f"},
    {"DBL_MIN", "0x1p-1022"},
    {"DBL_MAX", "0x1.fffffffffffffp1023"},
    {"DBL_EPSILON", "0x1p-52"},
    {"INFINITY", "(1.0f / 0.0f)"},
    {"HUGE_VALF", "(1.0f / 0.0f)"},
    {"HUGE_VAL", "(1.0 / 0.0)"},
    {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
    {"M_E", "2.7182818284590452354"},
    {"M_LOG2E", "1.4426950408889634074"},
    {"M_LOG10E", "0.43429448190325182765"},
    {"M_LN2", "0.69314718055994530942"},
    {"M_LN10", "2.30258509299404568402"},
    {"M_PI", "3.14159265358979323846"},
    {"M_PI_2", "1.57079632679489661923"},
    {"M_PI_4", "0.78539816339744830962"},
    {"M_1_PI", "0.31830988618379067154"},
    {"M_2_PI", "0.63661977236758134308"},
    {"M_2_SQRTPI", "1.12837916709551257390"},
    {"M_SQRT2", "1.41421356237309504880"},
    {"M_SQRT1_2", "0.70710678118654752440"},
    {"CUDA_VERSION", "(__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)"},
    {"CUDART_VERSION", "(__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)"}};

// What NVRTC has at file scope and the C++ library has in std.
constexpr std::string_view built_in_std =
    "size_t ptrdiff_t printf memcpy memset abs fabs fmin fmax fma fmod sqrt cbrt hypot pow exp "
    "exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh "
    "atanh erf erfc lgamma tgamma floor ceil trunc round rint nearbyint lround lrint copysign "
    "ldexp frexp isnan isinf isfinite signbit fabsf fminf fmaxf sqrtf powf expf logf sinf cosf "
    "tanhf";

// What the toolkit has in cuda::std, by the header's name in both libraries.
const Table library_std = {
    {"limits", "numeric_limits"},
    {"array", "array"},
    {"utility",
     "pair make_pair swap declval integer_sequence index_sequence make_integer_sequence "
     "make_index_sequence"},
    {"type_traits",
     "is_same is_same_v is_integral is_integral_v is_floating_point is_floating_point_v "
     "is_arithmetic is_arithmetic_v is_signed is_signed_v is_unsigned is_unsigned_v is_pointer "
     "is_pointer_v is_trivially_copyable is_trivially_copyable_v conditional conditional_t "
     "enable_if enable_if_t decay decay_t common_type common_type_t remove_cv remove_cv_t "
     "remove_const remove_const_t remove_reference remove_reference_t remove_pointer "
     "remove_pointer_t make_signed make_signed_t make_unsigned make_unsigned_t integral_constant "
     "bool_constant true_type false_type void_t"}};

// NVRTC's own min and max are neither templates nor constexpr.
const Table written_std = {
    {"min",
     "template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }"},
    {"max",
     "template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }"},
    {"clamp",
     "template <class T> constexpr const T& clamp(const T& x, const T& a, const T& b) { return x < "
     "a ? a : b < x ? b : x; }"}};

// Host headers such as torch's bring these in, and a job's dtype may be one.
const Table implied_headers = {
    {"cuda_fp16.h", "__half __half2 half half2 __float2half __half2float"},
    {"cuda_bf16.h",
     "__nv_bfloat16 __nv_bfloat162 nv_bfloat16 nv_bfloat162 __float2bfloat16 __bfloat162float"}};

// The toolkit's headers for device code, by how their names start. Those that are slow to compile
// are left out unless the code names their namespace.
const Table device_headers = {
    {"cuda_fp", ""},        {"cuda_bf16.h", ""},     {"cuda_pipeline", ""},
    {"cuda_awbarrier", ""}, {"mma.h", ""},           {"math_constants.h", ""},
    {"cuComplex.h", ""},    {"curand_kernel.h", ""}, {"nv/", ""},
    {"cuda/", "cuda"},      {"cub/", "cub"},         {"cooperative_groups", "cooperative_groups"}};

constexpr std::string_view keywords =
    "alignas alignof auto bool char class const consteval constexpr decltype default delete double "
    "else enum explicit extern false float for friend if inline int long mutable namespace "
    "noexcept nullptr operator private protected public reinterpret_cast return short signed "
    "sizeof static static_assert static_cast struct template this true typedef typename union "
    "unsigned using void volatile while std dim3 __align__ __attribute__ aligned packed "
    "__restrict__ __forceinline__";

const std::string_view* find(const Table& table, std::string_view key) {
  const auto row = std::ranges::find(table, key, &Table::value_type::first);
  return row == table.end() ? nullptr : &row->second;
}

/// The key of the row that lists `name`, or nothing.
std::string_view key_of(const Table& table, std::string_view name) {
  const auto row =
      std::ranges::find_if(table, [&](auto& pair) { return is_among(name, pair.second); });
  return row == table.end() ? "" : row->first;
}

void add_include(std::string& text, std::string_view header) {
  const std::string line = fmt::format("#include <{}>\n", header);
  if (text.find(line) == std::string::npos) text += line;
}

}  // namespace

bool is_system_header(std::string_view name) {
  const auto starts_it = [&](auto& row) { return name.starts_with(row.first); };
  return std::ranges::any_of(device_headers, starts_it) ||
         is_among(name.substr(0, name.find('/')), "sys torch ATen c10 pybind11 thrust nvtx3") ||
         name.find_first_of("./") == std::string_view::npos ||
         is_among(name.substr(0, name.rfind(".h")),
                  "cuda cuda_runtime cuda_runtime_api cuda_profiler_api device_launch_parameters "
                  "device_functions device_atomic_functions math_functions vector_types "
                  "vector_functions driver_types builtin_types cublas cublas_v2 cublasLt cudnn "
                  "cufft curand cusparse nvml nvrtc assert ctype errno float inttypes limits math "
                  "stdarg stdbool stddef stdint stdio stdlib string time unistd omp mpi Python");
}

bool is_device_name(std::string_view name) {
  const bool is_vector =
      name.find_last_of("1234") == name.size() - 1 &&
      is_among(name.substr(0, name.size() - 1),
               "char uchar short ushort int uint long ulong longlong ulonglong float double");
  return is_vector || is_among(name, keywords) || is_among(name, "size_t ptrdiff_t") ||
         find(c_types, name) != nullptr || find(c_macros, name) != nullptr ||
         !key_of(implied_headers, name).empty();
}

bool is_device_std_name(std::string_view name) {
  return is_among(name, built_in_std) || is_among(name, "move forward initializer_list") ||
         find(c_types, name) != nullptr || find(written_std, name) != nullptr ||
         !key_of(library_std, name).empty();
}

std::string prelude(const std::vector<std::string>& headers, const Names& names,
                    const Names& std_names) {
  std::string both;
  for (const std::string& header : headers) {
    for (const auto& [start, space] : device_headers) {
      if (header.starts_with(start) && (space.empty() || names.contains(space)))
        add_include(both, header);
    }
  }
  std::string nvrtc;
  std::string nvcc;
  for (const std::string_view name : names) {
    if (const auto header = key_of(implied_headers, name); !header.empty())
      add_include(both, header);
    if (const auto* type = find(c_types, name)) {
      nvrtc += fmt::format("typedef {} {};\n", *type, name);
      add_include(nvcc, name.ends_with("_t") && name != "ssize_t" ? "cstdint" : "sys/types.h");
    } else if (const auto* value = find(c_macros, name)) {
      nvrtc += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, *value);
      for (const char* header : {"cfloat", "climits", "cmath", "cstdint"})
        add_include(nvcc, header);
      if (name == "CUDA_VERSION") add_include(nvcc, "cuda.h");
    } else if (name == "assert") {
      nvrtc += "#ifdef NDEBUG\n#undef assert\n#define assert(...) ((void)0)\n#endif\n";
      add_include(nvcc, "cassert");
    } else if (name == "printf") {
      add_include(nvcc, "cstdio");
    }
  }
  for (const std::string_view name : std_names) {
    if (const auto header = key_of(library_std, name); !header.empty()) {
      add_include(nvrtc, fmt::format("cuda/std/{}", header));
      nvrtc += fmt::format("namespace std {{ using ::cuda::std::{}; }}\n", name);
      add_include(nvcc, header);
    } else if (const auto* definition = find(written_std, name)) {
      nvrtc += fmt::format("namespace std {{ {} }}\n", *definition);
      add_include(nvcc, "algorithm");
    } else if (is_among(name, built_in_std) ||
               (find(c_types, name) != nullptr && names.contains(name))) {
      nvrtc += fmt::format("namespace std {{ using ::{}; }}\n", name);
      for (const char* part : {"cmath", "cstddef", "cstring"}) add_include(nvcc, part);
    }
  }
  if (nvcc.empty()) return both;
  return fmt::format("{}#ifdef __CUDACC_RTC__\n{}#else\n{}#endif\n", both, nvrtc, nvcc);
}

}  // namespace vectune
