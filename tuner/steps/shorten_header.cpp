#include <fmt/format.h>

#include <tuple>

#include "tuner/steps/passages.hpp"
#include "tuner/steps/shorten.hpp"

namespace vectune {
namespace {

void shorten_tile_order(Passages& text) {
  const std::string stride = text.passage(" stride() {", "\n}\n");
  if (stride.find("if constexpr") != std::string::npos) {
    text.replace("      start += stride<Config>();\n",
                 "      // Backward, the last step wraps around, past any count.\n"
                 "      start += (Config::backward ? 0 - size_t{gridDim.x} : gridDim.x) * "
                 "tile<Config>;\n");
  }
  const std::string first = text.passage(" first_tile(", "\n}\n");
  if (first.find("if constexpr (!Config::backward)") == std::string::npos) return;
  const std::string strided = "((count + tile<Config> - 1) / tile<Config> - 1 - blockIdx.x)";
  const std::string single = "size_t{gridDim.x - 1 - blockIdx.x}";
  const bool has_strided = first.find(strided) != std::string::npos;
  const bool has_single = first.find(single) != std::string::npos;
  std::string starts = "size_t{blockIdx.x} * tile<Config>;\n";
  if (has_single)
    starts += "  if constexpr (Config::backward) start = " + single + " * tile<Config>;\n";
  if (has_strided) {
    starts += "  if constexpr (Config::backward && Config::waves > 0)\n    start = " + strided +
              " * tile<Config>;\n";
  }
  text.replace("first_tile<Config>(count);\n", starts);
}

/// Only a config with waves goes round the loop again.
void merge_tile_loops(Passages& text) {
  const Lines branches =
      lines_of(text.passage("  if constexpr (Config::waves > 0) {\n#pragma unroll 1\n",
                            "    work(start, count);\n  }\n"));
  if (branches.empty()) return;
  std::string loop = "#pragma unroll 1\n";
  for (auto line = branches.begin() + 2; line != branches.end() - 4; ++line)
    loop += line->substr(2) + '\n';
  text.replace(join(branches, "\n"), loop + "  } while (Config::waves > 0 && start < count);");
}

/// One constant takes the place of the `#if` around each hint and each kernel.
void name_target(Passages& text) {
  for (const auto& [access, hint, arch] :
       {std::tuple("Load", "na", 700), {"Load", "na256", 800}, {"Store", "na", 700}}) {
    const std::string test = fmt::format("  if constexpr ({} == {})", access, hint);
    const std::string start = fmt::format("#if __CUDA_ARCH__ >= {}\n{}", arch, test);
    const Lines lines = lines_of(text.passage(start, "#endif\n"));
    if (lines.empty()) continue;
    text.cut(start, "#endif\n",
             fmt::format("  if constexpr ({} == {} && arch >= {}){}\n", access, hint, arch,
                         lines[1].substr(test.size())));
    const std::string plain = fmt::format("  if constexpr ({} == normal", access);
    text.replace(plain, fmt::format("{} || ({} == {} && arch < {})", plain, access, hint, arch));
  }
  text.replace(
      "|| (Load == na256 && arch < 800) || (Load == na && arch < 700)) { VECTUNE_LOAD(\"\") }",
      "|| (Load == na && arch < 700) || (Load == na256 && arch < 800)) {\n"
      "    VECTUNE_LOAD(\"\")\n  }");

  for (const auto& [kernel, arch] : {std::pair("async", 800), {"bulk", 900}}) {
    const std::string head = fmt::format("void {}(const Arrays<Op>& v) {{\n", kernel);
    text.replace(head + fmt::format("#if __CUDA_ARCH__ >= {}\n", arch), head);
  }
  text.replace("#else\n  plain<Op, Config>(v);\n#endif\n", "");

  const Lines wait = lines_of(text.passage("// A dependent launch starts early", "#endif\n"));
  if (text.has("  if constexpr (Config::dependent) await_producer<Config>();\n")) {
    std::string statements = "  " + wait.front() + '\n';
    for (std::string line : Lines(wait.begin() + 4, wait.end() - 1)) {
      if (line.starts_with("  asm")) line.insert(2, "if constexpr (Config::dependent) ");
      replace_all(line, ") asm", " && arch >= 900) asm");
      statements += line + '\n';
    }
    text.replace("  if constexpr (Config::dependent) await_producer<Config>();\n", statements);
  }
  if (!text.has(" arch >= ")) return;
  text.replace("enum Hint {",
               R"(// The target. CUDA 12 builds for sm_52 unless it is told otherwise.
#ifdef __CUDA_ARCH__
constexpr int arch = __CUDA_ARCH__;
#else
constexpr int arch = 0;
#endif

enum Hint {)");
}

/// The kernel itself picks its row's function.
void pick_in_kernel(Passages& text) {
  const std::string run =
      text.cut("\n  template <class Op>\n  static __device__ __forceinline__ void run(", "\n  }\n");
  std::string calls;
  for (const auto& [function, needs] :
       {std::pair("async", " && arch >= 800"), {"bulk", " && arch >= 900"}, {"skewed", ""}}) {
    if (run.find(fmt::format(" {}<", function)) == std::string::npos) continue;
    calls += fmt::format("if constexpr (Config::kind == {}{}) {}<Op, Config>(v);\n  else ",
                         capitalized(function), needs, function);
  }
  text.replace("  Config::run(v);", "  " + calls + "plain<Op, Config>(v);");
  const std::string kinds = text.cut("enum { ", "\n");
  text.replace("// This and `launch` are static", kinds + "\n// This and `launch` are static");
}

/// Drops what only other ops need of `Arrays`.
void shorten_arrays(Passages& text) {
  if (text.has("v.scalar") || text.has("Signature")) return;
  text.replace("  void* workspace;\n  typename Op::Real scalar[Op::scalar_slots];\n", "");
  text.replace("reinterpret_cast<size_t>(v.workspace)", "0");
  if (text.has("outputs = 1;")) {
    text.cut("  for (const void* array : v.out) bits", "\n");
    text.replace("size_t bits = 0;", "size_t bits = reinterpret_cast<size_t>(v.out[0]);");
  }
  for (const char* name : {"add", "sub", "mul"}) {
    if (!text.has(fmt::format("y[0].word[i] = {}(x[0].word[i], x[1].word[i]);\n  }}\n", name)) ||
        !text.has("inputs = 2, outputs = 1;"))
      continue;
    text.cut("  Vector<sizeof(typename Op::Pack)> x[", "= y[k].word[0];\n",
             fmt::format("  v.out[0][i] = Op::{}(v.in[0][i], v.in[1][i]);\n", name));
  }
}

void shorten_validity(Passages& text) {
  if (!text.has("bool is_aligned(") || text.has("inputs = 0")) return;
  if (text.has("are_apart(") || !text.has("outputs = 1;") || text.has("Signature")) return;
  text.cut(
      "// The memory of one array.", "  return true;\n}\n",
      R"(// The arrays exist and are aligned for their elements, and the output either is an input or lies
// apart from it. With a shifted overlap the result would depend on the order of the threads.
template <class Op>
bool is_valid(const Arrays<Op>& v) {
  constexpr size_t size = sizeof(*v.out[0]);
  for (const void* array : v.in) {
    const size_t in = size_t(array), out = size_t(v.out[0]), gap = in < out ? out - in : in - out;
    if (in == 0 || out == 0 || (gap != 0 && gap < v.n * size)) return false;
  }
  return is_aligned(v, size);
}
)");
}

void shorten_old_f16_add(Passages& text) {
  text.replace(
      R"(    const float both[] = {widened(a) + widened(b), widened(a >> 16) + widened(b >> 16)};
    return pack(both);
)",
      R"(    const auto f32 = [](Pack x) { return __half2float(__ushort_as_half(x & 0xffff)); };
    const auto f16 = [](float x) -> Pack { return __half_as_ushort(__float2half_rn(x)); };
    return f16(f32(a) + f32(b)) | f16(f32(a >> 16) + f32(b >> 16)) << 16;
)");
}

}  // namespace

void shorten_stores(Lines& lines) {
  Passages text(lines);
  if (!text.has("auto* to = (Vector<Config::vec_bytes>*)v.out[k] + at;")) return;
  text.replace(
      "store_outputs<Config>(v, at, y);",
      "store_vector<Config::store>((Vector<Config::vec_bytes>*)v.out[0] + at, y[0].word);");
  lines = text.lines();
}

void shorten_header(Lines& lines) {
  Passages text(lines);
  shorten_tile_order(text);
  merge_tile_loops(text);
  shorten_validity(text);
  shorten_old_f16_add(text);
  lines = text.lines();
}

void shorten_table(Lines& lines) {
  Passages text(lines);
  pick_in_kernel(text);
  name_target(text);
  shorten_arrays(text);
  text.cut("// The vectors that a block takes", ";\n\n");
  text.replace(" tile<Config>", " Config::tile");
  lines = text.lines();
}

}  // namespace vectune
