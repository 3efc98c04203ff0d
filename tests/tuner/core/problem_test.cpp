#include "tuner/core/problem.hpp"

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

TEST(Dtype, TakesTheNamesUsersKnow) {
  for (const char* name : {"f16", "F16", "half", "fp16", " Float16 ", "torch.float16"}) {
    EXPECT_EQ(parse_dtype(name), Dtype::f16) << name;
  }
  EXPECT_EQ(parse_dtype("bfloat16"), Dtype::bf16);
  EXPECT_EQ(parse_dtype("float"), Dtype::f32);
  EXPECT_EQ(parse_dtype("double"), Dtype::f64);
  EXPECT_EQ(parse_dtype("int32"), Dtype::i32);
}

TEST(Dtype, KnowsItsWidth) {
  for (const auto& [name, bytes] : std::initializer_list<std::pair<std::string, int>>{
           {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}, {"i32", 4}}) {
    EXPECT_EQ(name_of(parse_dtype(name)), name);
    EXPECT_EQ(element_bytes(parse_dtype(name)), bytes);
  }
}

}  // namespace
}  // namespace vectune
