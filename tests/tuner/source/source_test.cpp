#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/tuner/core/support.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"
#include "tuner/jit/compiler.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const char* const program = VECTUNE_SOURCE_DIR "/tests/tuner/source/program.cu";

class Source : public testing::Test {
 protected:
  fs::path save(const std::string& name, const std::string& text) const {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, text);
    return folder / name;
  }
  UserSource load(const std::string& text, const std::string& flags = "") const {
    return load_source(save("my.cu", text), parse_flags(flags, folder));
  }
  CompileUnit unit(const std::string& text, const std::string& flags = "",
                   const std::vector<Macro>& macros = {}, const std::string& kernel = "k") const {
    return compile_unit(load(text, flags), parse_flags(flags, folder), macros, {kernel});
  }
  Compiler compiler() const { return {90, any_cuda_version, folder / "cache"}; }
  std::string error_of(const CompileUnit& one) const {
    return compiler().build_each({one})[0].error;
  }

  ScratchFolder scratch;
  fs::path folder = scratch.path();
};

TEST_F(Source, AWholeProgramCompiles) {
  const UserSource source = load_source(program, {});
  for (const std::string& name : source.identifiers)
    EXPECT_THAT(lowercase(name), Not(StartsWith("host")));
  const Built built = compiler().build_each({compile_unit(
      source, {}, {}, {"plain", "outer::inner::scale<OnlyInTheJob, spare>", "fill_int"})})[0];
  EXPECT_EQ(built.error, "");
  EXPECT_THAT(built.entries, ElementsAre("plain", HasSubstr("5scale"), "_Z8fill_intPi"));
}

TEST_F(Source, KernelsAreRead) {
  std::vector<std::string> lines;
  for (const KernelDeclaration& kernel : load_source(program, {}).kernels) {
    lines.push_back(kernel.name + " " + join(kernel.template_parameters, ","));
    for (const auto& [name, type, is_pointer, is_const] : kernel.parameters) {
      lines.push_back(join({is_const ? "const" : "", type, is_pointer ? "*" : "", name}, "|"));
    }
  }
  EXPECT_THAT(lines, ElementsAre("outer::inner::scale T,Tile", "const|T|*|in", "|T|*|out",
                                 "const|Pack<float,2>|*|packs", "|unsigned int||count", "plain ",
                                 "|__half|*|a", "const|__nv_bfloat16|*|b", "|std::size_t||",
                                 "|long long||"));
}

TEST_F(Source, TorchsHeadersLeaveTheirTypes) {
  EXPECT_EQ(error_of(unit(R"(#include <torch/extension.h>
      template <class T> struct Traits { using Type = T; };
      template <> struct Traits<at::Half> { using Type = __half; };
      template <class T> __global__ void k(T* a, int64_t n) { a[n] = __half2float(Traits<half>::Type(1)); }
      torch::Tensor run(torch::Tensor a) { each([] __device__ (int) {}); return a; }
      PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); })",
                          "", {}, "k<__nv_bfloat16>")),
            "");
}

TEST_F(Source, HeadersAreWrittenOut) {
  save("a.h", "\xEF\xBB\xBF#pragma once\r\n#include <b.h>\r\nstruct A {};");
  save("inc/b.h", "#ifndef B_H\n#define B_H\n#include \"../a.h\"\nstruct B {};\n#endif // B_H");
  save("first.h", "typedef unsigned long uint64_t;");
  EXPECT_EQ(error_of(unit(R"(#ifdef _WIN32
      #include "a.h"
      #include "missing.h"
      #endif
      #if 0
      it's { junk
      #endif
      #include "a.h"
      #include "b.h"
      #include "a.h"
      __global__ void k(A, B, uint64_t) {})",
                          "-Iinc -include first.h")),
            "");
}

TEST_F(Source, ErrorsKeepTheirPlace) {
  save("inc/bad.h", "void host() {\n}\n__device__ int f() { return oops; }\n");
  EXPECT_THAT(error_of(unit("#include \"inc/bad.h\"\n")), StartsWith("inc/bad.h(3): error"));
  EXPECT_THAT(error_of(unit("#ifdef NO\r\n#include \"inc/bad.h\"\r\n#endif\r\nint main() { // "
                            "\\\r\n}\r\n}\r\n__global__ void k() { oops; }")),
              StartsWith("my.cu(7): error"));
  EXPECT_THAT(error_of(unit("#if 1\n#include \"gone.h\"\n#endif")), StartsWith("my.cu(2): "));
  EXPECT_THAT(error_of(unit("#include <cuda/std/limits>\nstruct S { S() = delete; };\n__global__ "
                            "void k() { cuda::std::numeric_limits<S>::max(); }")),
              StartsWith("my.cu(3): in "));
  EXPECT_THAT(error_of(unit("__global__ void other() {}")),
              StartsWith("cannot find or instantiate k: "));
}

TEST_F(Source, BadFilesAreRefused) {
  std::string deep;
  for (int i = 0; i < 100; ++i) deep = "namespace a {" + deep.append("int x;}");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\n#include \"gone.h\"", "my.cu(2): cannot find \"gone.h\""},
           {"#include NAME", "through a macro"},
           {"#include", "must name"},
           {"#include >", "must name"},
           {"#include NAME<a>", "through a macro"},
           {"\n\n/* a", "my.cu(3): this comment"},
           {"R\"(", "raw string"},
           {"void f() {\n", "my.cu(1): this '{'"},
           {"}", "closes nothing"},
           {"(\n}", "the '(' of line 1"},
           {"#if A", "no #endif"},
           {"#else", "no #if"},
           {std::string("a\0", 2), "UTF-16"},
           {deep, "limit of 64"},
           {std::string(5 << 20, ' '), "over the limit"}}) {
    EXPECT_TRUE(refused([this, file = text] { load(file); }, {message}));
  }
  EXPECT_TRUE(refused([&] { load_source(folder / "none.cu", {}); }, {"cannot read"}));
}

TEST_F(Source, AChainOfMacrosIsFollowedUpToItsLimit) {
  const auto chain = [](int links) {
    std::string code = "#define M1 __global__\n";
    for (int i = 1; i < links; ++i) code += fmt::format("#define M{} M{}\n", i + 1, i);
    return code + fmt::format("M{} void k() {{}}", links);
  };
  EXPECT_EQ(load(chain(1000)).kernels.at(0).name, "k");
  EXPECT_TRUE(refused([&] { load(chain(1001)); },
                      {"my.cu(1): 'M1' is in a chain of macros that is over the limit of 1000"}));
  const auto like_nvcc = [](const std::filesystem::path& file, const CompilerFlags&) {
    return std::vector{file};
  };
  EXPECT_TRUE(refused([&] { load_source(folder / "my.cu", {}, like_nvcc); }, {"limit of 1000"}));
}

TEST_F(Source, MacrosThatExpandToTooMuchAreRefused) {
  std::string code = "#define WIDE 0";
  for (int i = 0; i < 2500; ++i) code += fmt::format("+w{}", i);
  for (int i = 0; i < 2500; ++i) code += fmt::format("\nint f{}(int = WIDE);", i);
  EXPECT_TRUE(refused([&] { load(code); },
                      {"with 'WIDE', the macros expand to over the limit of 5000000 words"}));
}

TEST_F(Source, AnglesThatNeverCloseEndWithTheirStatement) {
  std::string code = "int x[1] ";
  for (int i = 0; i < 40'000; ++i) code += "a<";
  EXPECT_EQ(load(code + "; __global__ void k(P<int, 2> p) {}").kernels.at(0).parameters.size(), 1);
}

TEST_F(Source, OnlyDeviceCodeChangesTheFingerprint) {
  const std::string code = "#include \"a.h\"\n__global__ void k(int* a) { *a = F; }";
  save("a.h", "#define F (1)");
  const std::string first = load(code).fingerprint;
  EXPECT_EQ(first,
            load("// a\n#include \"a.h\"\nint main() {}\n__global__ void k(int *a)\n{*a=F;}\n")
                .fingerprint);
  save("a.h", "#define F (2)");
  EXPECT_NE(first, load(code).fingerprint);
}

TEST_F(Source, ConfigMacrosSpareTheToolkit) {
  const std::string code =
      "#include <cuda_fp16.h>\n#ifndef x\n#define x 1\n#endif\n#define Y 2\nstatic_assert(x == 3 "
      "&& Z == 4);\n__global__ void k(T*) {}";
  EXPECT_EQ(error_of(unit(code, "-DZ=4 -DT=void", {{"x", "3"}, {"T", "uint8_t"}})), "");
  EXPECT_THAT(load(code).macros, ElementsAre("Y", "x"));
}

TEST_F(Source, UnitsAreCachedWithTheirEntries) {
  const std::string code =
      "template <int N> __global__ void k(int* a) { static_assert(N > 0); *a = N; }";
  const CompileUnit one = unit(code, "", {}, "k<1>");
  const auto built =
      compiler().build_each({one, unit(code, "", {}, "k<0>"), one, unit(code, "-G", {}, "k<1>")});
  ASSERT_TRUE(built[0].module && built[3].module);
  EXPECT_THAT(built[1].error, StartsWith("my.cu(1): error"));
  EXPECT_EQ(built[0].module, built[2].module);
  EXPECT_NE(built[0].module->id, built[3].module->id);

  const fs::path cubin = folder / "cache/modules" / built[0].module->id;
  const auto written = fs::last_write_time(cubin);
  EXPECT_THAT(compiler().build_each({one})[0].entries, ElementsAre("_Z1kILi1EEvPi"));
  EXPECT_EQ(fs::last_write_time(cubin), written);

  for (const auto& entry : fs::directory_iterator(folder / "cache/kernels")) {
    write_file(entry, built[0].module->id + "\n_Z1k");
  }
  EXPECT_EQ(compiler().build_each({one})[0].entries, built[0].entries);
}

TEST_F(Source, AListingShowsWhatFlagsDo) {
  const std::string code = "__global__ void k(float* a) { a[0] /= a[1]; }";
  Compiler lister = compiler();
  const Listing fast = lister.listing(
      unit(code,
           "-use_fast_math -ftz=true -fmad=false -prec-sqrt=true -std=c++20 -lineinfo -restrict "
           "-Xptxas -v,-O2,-dlcm=cg -maxrregcount=32 -extra-device-vectorization"));
  EXPECT_EQ(fast.error, "");
  EXPECT_THAT(fast.ptx, HasSubstr("div.approx"));
  EXPECT_THAT(fast.log, HasSubstr("registers"));
  EXPECT_THAT(fast.entries, ElementsAre("_Z1kPf"));
  EXPECT_THAT(lister.listing(unit(code, "-O3 -G -lineinfo")).ptx,
              HasSubstr(".target sm_90, debug"));
  EXPECT_THAT(lister.listing(unit("__global__ void k() { oops; }")).error, StartsWith("my.cu(1)"));
}

}  // namespace
}  // namespace vectune

// The compiler's children are this program too.
int main(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == vectune::child_flag)
    return vectune::serve_compiles();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
