#include <gmock/gmock.h>

#include <set>

#include "tests/tuner/families/support.hpp"
#include "tuner/cuda/nvrtc.hpp"
#include "tuner/families/rowwise/tiling.hpp"

namespace vectune {
namespace {

OpPtr typed(const std::string& text, const std::string& types) {
  return op_for({{"expr", text}, {"types", types}});
}

std::vector<OpPtr> named_row_ops() {
  std::vector<OpPtr> ops;
  for (const std::string& name : op_names()) {
    if (const OpPtr op = op_for({{"op", name}}); op->fits_width) ops.push_back(op);
  }
  return ops;
}

Target row_target(const Op& op, const Extents& shape, int arch, Dtype dtype = Dtype::bf16) {
  return {problem_at({op.key, dtype, Cache::stream}, shape), arch};
}

std::vector<Config> drawn_configs(const Op& op, const Target& target, int draws) {
  const Space space = op.rules().space(target, {});
  Rng rng(target.problem.n);
  std::vector<Config> configs;
  while (draws-- > 0) {
    if (const auto point = space.sample(rng)) add_once(configs, space.config_at(*point));
  }
  return configs;
}

// Databases hold these texts.
TEST(Rows, KeysNeverChange) {
  const std::string to_fp8 =
      "t2 = amax(abs(t1)); t3 = (t2 < 1e-10 ? 1e-10 : t2) / 448; c[row, col] = t1 / t3; "
      "d[row] = t3 with c=e4m3,d=f32";
  const std::map<std::string, std::string> keys = {
      {"rmsnorm", "c[row, col] = rsqrt(mean(a * a) + s1) * a * b[col]"},
      {"add_rmsnorm",
       "t1 = a + b; d[row, col] = rsqrt(mean(t1 * t1) + s1) * t1 * c[col]; e[row, col] = t1"},
      {"layernorm",
       "t1 = a - mean(a); d[row, col] = rsqrt(mean(t1 * t1) + s1) * t1 * b[col] + c[col]"},
      {"softmax", "t1 = exp(a - amax(a)); b[row, col] = t1 / sum(t1)"},
      {"silu_mul", "c[row, col] = silu(a) * b"},
      {"bias_gelu",
       "t1 = a[col] + b; c[row, col] = (erf(t1 * 0.7071067811865476) + 1) * (t1 * 0.5)"},
      {"rmsnorm_fp8", "t1 = rsqrt(mean(a * a) + s1) * a * b[col]; " + to_fp8},
      {"silu_mul_fp8", "t1 = silu(a) * b; " + to_fp8}};
  for (const OpPtr& op : named_row_ops()) EXPECT_EQ(op->key, keys.at(op->name));
  EXPECT_EQ(typed("y = a + b", "a=u8")->key, "c = a + b with b=u8");
  EXPECT_EQ(expression("y = x * c[row, col % 64] + rotate_half(x, 64)")->key,
            "c[row, col] = rotate_half(a, 64) + b[row, col % 64] * a");
  EXPECT_EQ(expression("s[row, col / 32] = amin(x, 32)")->key, "b[row, col / 32] = amin(a, 32)");
}

TEST(Rows, SpellingDoesNotChangeTheKey) {
  EXPECT_EQ(expression("o = g[col] * (v * rsqrt(e + (v**2).mean(-1)))", {"e"})->title, "rmsnorm");
  EXPECT_EQ(expression("p = exp(v - amax(v)) / sum(exp(v - amax(v)))")->title, "softmax");
  EXPECT_EQ(typed("y = x / s[row, col // 8]", "x=e4m3, s=f32")->key,
            typed("b = a / k[row,col/8]", "k=float32,a=torch.float8_e4m3fn")->key);
  EXPECT_NE(expression("y = x * w[col]")->key, expression("y = x * w[row]")->key);
  EXPECT_NE(expression("y = x - sum(x, 8)")->key, expression("y = x - sum(x, 16)")->key);
  EXPECT_NE(typed("y = a - b", "a=f32")->key, typed("y = a - b", "b=f32")->key);
}

TEST(Rows, ARefusalNamesItsCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"y = w[col] * w[row] * x", "", "'w' spans [row] here, and [col] before"},
      {"y = w[col] * x + w", "", "A bare name spans both axes"},
      {"s[row] = x", "", "s[row] gets a value that differs along a row"},
      {"s[row, col / 8] = amax(x, 4)", "", "differs within a group"},
      {"w[col] = x", "", "w[col] cannot be written"},
      {"x = rotate_half(x, 8)", "", "cannot be updated"},
      {"y = rotate_half(x + 1, 8)", "", "rotate_half"},
      {"y = rotate_half(x, 7)", "", "even"},
      {"o[row, col / 4] = rotate_half(s[row, col / 4], 4); y = x", "", "differs within a group"},
      {"y = exp(x - x.max(-1))", "", "Write amax(x) for each row"},
      {"y = x - np.min(x, 1)", "", "Write amin(x) for each row"},
      {"y = x[col, row]", "", "the only indices are"},
      {"y = x - sum(x, 1)", "", "from 2 to 2^30"},
      {"y = x - sum(x, 0.5)", "", "from 2 to 2^30"},
      {"y = sum(x) + amax(x, 24)", "", "groups of 24 columns cannot be reduced beside whole rows"},
      {"s[row] = r[row]", "", "no array of the expression spans both axes"},
      {"y = x", "z=f32", "'z'"},
      {"y = x", "y=f32,y=f16", "'y' is given two dtypes"},
      {"y = x", "y", "write it as q=e4m3"},
      {"t = x; y = t", "t=f32", "'t' is a temporary"}};
  for (const auto& [text, types, cause] : cases) {
    const auto make = [own = text, given = types] {
      given.empty() ? expression(own) : typed(own, given);
    };
    EXPECT_TRUE(refused(make, {cause})) << text;
  }
}

TEST(Rows, EveryWidthHasConfigsToSearchThatCoverItsRows) {
  for (const OpPtr& op : named_row_ops()) {
    for (const std::uint64_t cols :
         {1, 2, 7, 24, 100, 257, 768, 4097, 5120, 50257, 128256, 1 << 20, (1 << 24) + 2}) {
      const int arch = std::array{75, 80, 90}[(cols + op->key.size()) % 3];
      const Target target = row_target(*op, {33, cols}, arch);
      const std::vector<Config> configs = drawn_configs(*op, target, 4);
      EXPECT_GE(configs.size(), 2) << op->title << ' ' << cols << " sm_" << arch;
      for (const Config& config : configs) {
        const auto& row_op = dynamic_cast<const RowOp&>(*op);
        const Tiling tiling = tiling_of(row_op, Dtype::bf16, config, cols);
        EXPECT_EQ(cols % tiling.lanes, 0);
        EXPECT_LE(tiling.shared_bytes, (arch == 75 ? 64 : arch == 80 ? 163 : 227) << 10);
        if (tiling.keep != "registers") continue;
        EXPECT_GE(tiling.lanes * tiling.unroll * tiling.threads * tiling.cluster, cols);
      }
    }
  }
}

TEST(Rows, AGridHoldsMoreThan2To32ElementsOrIsObjectedTo) {
  const auto plan = [](const char* name, const Extents& shape) {
    const OpPtr op = op_for({{"op", name}});
    return op->plan(row_target(*op, shape, 90).problem, op->default_config(), 1);
  };
  EXPECT_EQ(plan("softmax", {1 << 21, 4096}).launches.front().grid[0], 1 << 21);
  EXPECT_EQ(plan("silu_mul", {1 << 21, 4096}).launches.front().grid[0], 1 << 22);
  EXPECT_THAT(plan("softmax", {1ULL << 31, 2048}).objection, ::testing::Ne(""));
}

TEST(Rows, ConfigsOfTheSpaceCompileWithNoWarning) {
  const Nvrtc compiler(99);
  int turn = 0;
  for (const OpPtr& op : named_row_ops()) {
    const int arch = std::array{90, 75, 80}[turn % 3];
    const Dtype dtype = std::array{Dtype::bf16, Dtype::f16, Dtype::f32, Dtype::f64}[turn++ % 4];
    std::set<std::string> definitions;
    for (const std::uint64_t cols : {50, 16384}) {
      const Target target = row_target(*op, {16, cols}, arch, dtype);
      for (const Config& config : drawn_configs(*op, target, 2))
        definitions.insert(op->plan(target.problem, config, 1).unit.source);
    }
    std::string source = op->preamble(dtype);
    for (const std::string& definition : definitions) source += definition;
    const Compilation result = compiler.compile(source, arch);
    EXPECT_NE(result.cubin, "") << op->title;
    EXPECT_EQ(result.log, "") << op->title;
  }
}

}  // namespace
}  // namespace vectune
