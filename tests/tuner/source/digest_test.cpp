#include <gtest/gtest.h>

#include "tuner/jit/compiler.hpp"

namespace vectune {
namespace {

std::string digest_of(const std::string& source, const std::string& kernel = "k") {
  const Built built =
      Compiler(90, any_cuda_version, {}).build_each({{source, {}, {kernel}, true}}).front();
  EXPECT_EQ(built.error, "");
  return built.digests.at(0);
}

std::string program_with(const std::string& datum, const std::string& term) {
  return "__constant__ float table[2] = {1, " + datum +
         "};\n"
         "__device__ __noinline__ float far(float x) { return x + " +
         term +
         "; }\n"
         "__global__ void k(float* y) { y[0] = far(table[threadIdx.x]); }\n";
}

TEST(Digest, IgnoresNamesAndOtherCode) {
  EXPECT_EQ(
      digest_of(program_with("2", "3")),
      digest_of(
          "__constant__ int first[9] = {4};\n__global__ void other(int* y) { *y = first[*y]; }\n"
          "namespace in {\n" +
              program_with("2", "3") + "}",
          "in::k"));
}

TEST(Digest, IgnoresWhoElseUsesASharedArray) {
  const auto with_room_for = [](const std::string& count) {
    return "__device__ float swapped(float x) { __shared__ float all[" + count +
           "]; all[threadIdx.x] = x; __syncthreads(); return all[threadIdx.x ^ 1]; }\n"
           "__global__ void k(float* y) { *y = swapped(*y); }\n";
  };
  const std::string alone = digest_of(with_room_for("64"));
  EXPECT_EQ(alone,
            digest_of(with_room_for("64") + "__global__ void b(float* y) { *y = swapped(1); }"));
  EXPECT_NE(alone, digest_of(with_room_for("96")));
}

TEST(Digest, CoversWhatAKernelCallsAndReads) {
  const std::string usual = digest_of(program_with("2", "3"));
  EXPECT_NE(usual, digest_of(program_with("5", "3")));
  EXPECT_NE(usual, digest_of(program_with("2", "5")));
}

}  // namespace
}  // namespace vectune
