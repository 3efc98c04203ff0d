#include "tuner/source/compiler_flags.hpp"

#include <gmock/gmock.h>

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

std::string text_of(const std::vector<Macro>& macros) {
  std::string text;
  for (const Macro& macro : macros) text += macro.name + "=" + macro.value + ";";
  return text;
}

TEST(Flags, TakeAPastedCommand) {
  const CompilerFlags flags = parse_flags(
      "$ /usr/local/cuda/bin/nvcc -O3 -arch=sm_80 -gencode arch=compute_90a,code=\\\"sm_90a\\\" "
      "\\\r\n"
      " -std=c++17 -Xcompiler -Wall -lineinfo -G -g --use_fast_math -DX=1 -I dir -maxrregcount "
      "64\\\n"
      " -Xptxas -v,-O2 -o a a.cu -lcudart --expt-relaxed-constexpr -rdc=true -t4 -Werror "
      "all-warnings"
      " -Wno-deprecated-gpu-targets --include-path='/my dir' && ./a --size 3",
      "/base");
  EXPECT_THAT(flags.options,
              ElementsAre("--std=c++17", "--generate-line-info", "--device-debug",
                          "--use_fast_math", "--maxrregcount=64", "--ptxas-options=-O2"));
  EXPECT_THAT(flags.include_folders, ElementsAre(fs::path("/base/dir"), fs::path("/my dir")));
  EXPECT_EQ(text_of(flags.macros), "X=1;");
  EXPECT_EQ(flags.arch, 90);
}

TEST(Flags, TheLastOneHolds) {
  const CompilerFlags flags = parse_flags(
      "-DA,B=2 -D 'F(x,y)=x + y' -DGONE -UGONE --define-macro=B= -ftz=true --ftz false -std=c++11",
      "");
  EXPECT_EQ(text_of(flags.macros), "A=1;F(x,y)=x + y;B=;");
  EXPECT_THAT(flags.options, ElementsAre("--ftz=false"));
}

TEST(Flags, RefuseMistakes) {
  for (const auto& [text, message] : {std::pair{"-use-fast-math", "Did you mean '-use_fast_math'"},
                                      {"-linenfo", "Did you mean '-lineinfo'"},
                                      {"O3", "unknown compiler flag"},
                                      {"-I", "needs a value"},
                                      {"-G=1", "takes no value"},
                                      {"-ftz=yes", "true, false"},
                                      {"-maxrregcount=x", "whole number"},
                                      {"-arch=90", "no target"},
                                      {"-D=1", "no macro"},
                                      {"-DX='a", "never closed"},
                                      {"$(FLAGS) -G", "'$(FLAGS)'"},
                                      {"-optf x", "paste"}}) {
    EXPECT_TRUE(refused([flags = text] { parse_flags(flags, ""); }, {message}));
  }
}

}  // namespace
}  // namespace vectune
