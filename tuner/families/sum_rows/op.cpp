#include "tuner/families/sum_rows/op.hpp"

#include <fmt/format.h>

#include "tuner/families/elementwise/pass.hpp"

namespace vectune {
namespace {

/// C++ for the bytes of `rows` rows of `n` elements, both being C++ too.
std::string rows_bytes(const RowSum& how, Dtype dtype, const std::string& rows,
                       const std::string& n) {
  const int size = element_bytes(dtype);
  if (how.is_planar()) return fmt::format("{} * {} * {}", n, size, rows);
  return fmt::format("({0} * {1} + {2} - 1) / {2} * {2} * {3}", n, size, RowSum::piece_bytes, rows);
}

Description description_of(const RowSum& how, bool is_asked) {
  using enum Operand::Role;
  const std::string length =
      how.is_planar() ? fmt::format("n * {}", how.rows)
                      : fmt::format("cdiv(n * element_bytes, {0}) * {0} / element_bytes * {1}",
                                    RowSum::piece_bytes, how.rows);
  Description op{.key = key_of(how),
                 .title = key_of(how),
                 .name = "sum_rows",
                 .text = "out = the sum of the k rows",
                 .flags = " --op sum_rows",
                 .operands = {{"rows", in, length}, {"out", out, "n"}},
                 .formula = {formula_of(how)},
                 .flops_per_element = how.rows - 1,
                 .launch_count = how.has_producers() ? 2 : 1,
                 .size_multiple = how.has_producers() ? 16U : 1U,
                 .variant = Variant{"k", how.rows, "--rows", is_asked}};
  op.signature = op.operands;
  if (how.producers == RowSum::Producers::store)
    op.operands.push_back({"workspace", scratch, length});
  Way way{fmt::format("sum {} rows", how.rows),
          "sums",
          {"producers", "layout", "accumulate", "pieces"},
          {"-", "-", "-", "-"}};
  for (const auto& [option, value] : options_of(how)) {
    op.flags += fmt::format(" --{} {}", option, value);
    if (option != "rows") way.choices[index_in(way.options, option)] = value;
  }
  op.way = way;
  return op;
}

class SumRows : public PassOp {
 public:
  SumRows(const RowSum& how, const Templates& files, bool is_asked)
      : PassOp(description_of(how, is_asked), files), how_(how) {}

  void require_dtype(Dtype dtype) const override {
    if (how_.has_producers() && dtype != Dtype::f16)
      throw bad_input("--producers is for f16, not " + name_of(dtype));
    Op::require_dtype(dtype);
  }

  void require_tunable(const Problem& problem) const override {
    if (!variant->is_asked) throw bad_input("say how many rows to tune for, such as --rows 2,3,5");
    if (problem.n % size_multiple != 0)
      throw bad_input(fmt::format("--producers needs N to be a multiple of 16, not {}", problem.n));
  }

  std::uint64_t bytes_moved(const Problem& problem) const override {
    return problem.n * (how_.rows + 1) * element_bytes(problem.workload.dtype);
  }

  bool is_ragged(const Problem& problem) const override {
    return how_.is_planar() && problem.n * element_bytes(problem.workload.dtype) % 32 != 0;
  }

  std::optional<std::string> misfit(const Config& config, const Target& target,
                                    bool) const override {
    if (!is_ragged(target.problem) || !view_step(config)) return std::nullopt;
    return fmt::format(
        "rows of {0} are no multiple of 32 bytes long, which this config does not suit. "
        "An export takes an untuned path for them. Tune with --sizes {0}",
        target.problem.n);
  }

  bool learns_from(const Op& other) const override {
    const auto* rows = dynamic_cast<const SumRows*>(&other);
    if (rows == nullptr) return PassOp::learns_from(other);
    return rows->how_.rows == how_.rows && rows->how_.producers == how_.producers;
  }

  Check check(Dtype dtype) const override {
    return {.working = how_.accumulate == RowSum::Accumulate::f32 ? computes_in(dtype) : dtype,
            .indexing =
                how_.is_planar() ? Program::Shape::planar_rows : Program::Shape::interleaved_rows,
            .is_exact = !how_.is_atomic(),
            .any_order = how_.is_atomic()};
  }

  std::vector<Step> steps(const Config& config) const override {
    if (!how_.has_producers()) return PassOp::steps(config);
    const std::string file = "producers.cuh";
    Step producers = tuned_step(config, how_.is_atomic() ? "add_rows" : "store_rows", file);
    producers.shape.rows = how_.rows;
    producers.store = "default";
    if (how_.producers == RowSum::Producers::vector_atomic) producers.least_cuda = 1201;
    if (how_.is_atomic()) return {fixed_step("zero_sum", file, 256), producers};
    return {producers, tuned_step(config, "sum_stored_rows", file)};
  }

  std::string layout() const override { return how_.is_planar() ? "planar" : "interleaved"; }

  std::size_t main_step(const Config&) const override { return how_.is_atomic() ? 1 : 0; }

  std::string arithmetic(Dtype dtype, std::string_view as) const override {
    const auto words = options_of({how_.rows, how_.layout, how_.accumulate});
    const std::string members = !how_.has_producers()
                                    ? ""
                                    : fmt::format("\n  static constexpr bool scatters = {};\n",
                                                  how_.pieces == RowSum::Pieces::scattered);
    return fmt::format("struct {} : SumRows<{}, {}, Layout::{}, Accumulate::{}> {{{}}};\n", as,
                       type_struct(dtype), how_.rows, words[1].second, words[2].second, members);
  }

  HostCode host_code(Dtype dtype) const override {
    std::string summary = "out[i] = the sum of element i of k rows, for each i < n, with";
    for (const auto& [option, value] : options_of(how_)) {
      if (option != "rows") summary += fmt::format(" {}={}", option, value);
    }
    const std::string rows = rows_bytes(how_, dtype, std::to_string(how_.rows), "v.n");
    return {.summary =
                {summary,
                 how_.is_planar()
                     ? "`rows` is [k][n]."
                     : "`rows` holds 128 bytes of each row in turn, and its last group is padded."},
            .validity = fmt::format("are_apart(v, {}, v.n * {}, {})", rows, element_bytes(dtype),
                                    has_scratch() ? rows : "0"),
            .torch_class = how_.is_planar() ? "_PlanarRows" : "_InterleavedRows",
            .torch_takes_length = !how_.is_planar(),
            .scratch_parameters = "int k, size_t n",
            .scratch_bytes = rows_bytes(how_, dtype, "static_cast<size_t>(k)", "n"),
            .scratch_note = "The workspace is as large as `rows`.",
            .torch_scratch = has_scratch() ? "None" : "0"};  // None: as large as the input.
  }

  std::string cpp_amount(const Operand& operand, const Workload& workload) const override {
    if (!operand.is_read()) return operand.amount;
    return fmt::format("{} / {}", rows_bytes(how_, workload.dtype, std::to_string(how_.rows), "n"),
                       element_bytes(workload.dtype));
  }

  std::vector<OpPtr> variants(const std::vector<OpPtr>& asked) const override {
    std::vector<OpPtr> all;
    RowSum how = how_;
    for (how.rows = 1; how.rows <= RowSum::max_rows; ++how.rows)
      all.push_back(sum_rows_op(how, templates));
    for (const OpPtr& op : asked) {
      if (contains(all, op->key, &Op::key)) continue;
      throw bad_input(
          "an export is one way to sum rows: give one value each to --layout, --accumulate, "
          "--producers and --pieces");
    }
    return all;
  }

 private:
  std::vector<std::string> arithmetic_files() const override { return {"sum_rows.cuh"}; }

  std::vector<std::string> kernel_files() const override {
    if (how_.has_producers()) return {"producers.cuh"};
    std::vector<std::string> files = PassOp::kernel_files();
    append(files, {"alignment.cuh", "any_alignment.cuh"});
    return files;
  }

  SpaceDefinition space_definition() const override {
    SpaceDefinition definition = space_with_facts(
        *this, "space.toml", 1 + static_cast<int>(how_.layout), static_cast<int>(how_.producers));
    for (Setting& setting : definition.default_config.settings) {
      if (how_.producers == RowSum::Producers::atomic && setting.name == "vec_bytes")
        setting.value = 4;
    }
    return definition;
  }

  RowSum how_;
};

}  // namespace

OpPtr sum_rows_op(const RowSum& how, const Templates& templates, bool is_asked) {
  return std::make_shared<SumRows>(how, templates, is_asked);
}

}  // namespace vectune
