#include "tuner/families/rowwise/arithmetic.hpp"

#include <fmt/format.h>

#include "tuner/families/expressions.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/steps/step.hpp"

namespace vectune {
namespace {

/// The template file and the struct of an array's dtype.
std::pair<std::string, std::string> storage_of(Dtype type, Dtype real) {
  if (is_fp8(type)) return {"fp8.cuh", fmt::format("Fp8<{}>", facts_of(type).fraction_bits)};
  if (type == Dtype::boolean) return {"whole.cuh", fmt::format("Truth<{}>", cuda_type(real))};
  if (is_integer(type))
    return {"whole.cuh", fmt::format("Whole<{}, {}>", cuda_type(type), cuda_type(real))};
  return {name_of(type) + ".cuh", type_struct(type)};
}

std::string operand_type(const Formula::Array& array, Dtype dtype, Dtype real) {
  const auto& [has_rows, along, size] = array.subscript;
  std::string text = storage_of(array.type.value_or(dtype), real).second;
  if (!is_full(array.subscript))
    text += fmt::format(", /*HasRows=*/{}, Columns::{}", has_rows, name_of(along));
  return size == 0 ? fmt::format("Operand<{}>", text) : fmt::format("Operand<{}, {}>", text, size);
}

/// Whether each divisor serves many dividends, so that its reciprocal pays.
bool takes_reciprocal(const RowOp& op, Dtype dtype, const Formula::Node& node) {
  if (node.operation != Operation::div || !op.formula.has_rows ||
      real_of(op.formula, dtype) != Dtype::f32)
    return false;
  const std::vector<int> shared = op.formula.shared_columns();
  return shared[node.operands[0]] == 1 && shared[node.operands[1]] != 1;
}

/// Writes the body of `run`.
class PassWriter {
 public:
  PassWriter(const RowOp& op, Dtype dtype)
      : op_(op),
        formula_(op.formula),
        anatomy_(op.anatomy),
        dtype_(dtype),
        real_(real_of(formula_, dtype)) {}

  std::string body() const {
    std::string text = opening();
    for (int i = 0; i < std::ssize(formula_.arrays); ++i) {
      if (anatomy_.passes[i] == 0) continue;
      const std::string how =
          anatomy_.reduces ? fmt::format("reader</*IsReused=*/{}>(team, ", anatomy_.passes[i] > 1)
                           : "on_demand<Real>(";
      text += fmt::format("    const auto {0}_in = {1}v.{0});\n", canonical_array(i), how);
    }
    for (int i = 0; i < std::ssize(formula_.nodes); ++i) {
      if (anatomy_.is_reused[i]) {
        text += fmt::format(
            "    const auto {}_in = reused(team, [&](const auto& tile) {{\n{}      return {};\n    "
            "}});\n",
            term(i),
            pass(formula_.nodes[i].operation == Operation::rotate_half
                     ? std::vector<int>()
                     : formula_.nodes[i].operands),
            value(i));
      }
      if (!anatomy_.is_in_tile[i] && !formula_.nodes[i].operands.empty())
        text += fmt::format("    const auto {} = {};\n", term(i), value(i));
    }
    std::vector<int> results;
    std::string stores;
    for (int i = 0; i < std::ssize(formula_.arrays); ++i) {
      const std::optional<int> result = formula_.arrays[i].result;
      if (!result) continue;
      const int columns = columns_sharing(formula_.arrays[i].subscript);
      if (anatomy_.reduces && !anatomy_.is_in_tile[*result] &&
          (columns == 0 || columns == anatomy_.group)) {
        text +=
            fmt::format("    store(v.{}, team.tile(0), {});\n", canonical_array(i), term(*result));
      } else {
        results.push_back(*result);
        stores += fmt::format("      store(v.{}, tile, {});\n", canonical_array(i), term(*result));
      }
    }
    if (results.empty()) return text;
    return text + fmt::format("    team.for_each_tile([&](const auto& tile) {{\n{}{}    }});\n",
                              pass(results), stores);
  }

 private:
  /// To save registers, ptxas may put a preload off until the row has come. A prefetch that stands
  /// first stays there.
  std::string opening() const {
    std::string text;
    std::string inputs;
    std::string full_inputs;
    for (int i = 0; i < std::ssize(formula_.arrays); ++i) {
      const Formula::Array& array = formula_.arrays[i];
      if (array.read) inputs += ", v." + canonical_array(i);
      if (array.read && is_full(array.subscript)) full_inputs += ", v." + canonical_array(i);
      if (anatomy_.reduces && !array.subscript.has_rows)
        text +=
            fmt::format("    if constexpr (Team::Config::preload) prefetch(v.{}, team.tile(0));\n",
                        canonical_array(i));
    }
    if (!anatomy_.reduces && !full_inputs.empty())
      text += fmt::format("    if constexpr (Team::Config::lead > 0) look_ahead(team{});\n",
                          full_inputs);
    return fmt::format("{}    if constexpr (Team::Config::dependent) await_predecessor(team{});\n",
                       text, inputs);
  }

  std::string term(int index) const {
    const Formula::Node& node = formula_.nodes[index];
    if (node.operation == Operation::input) return canonical_array(node.index);
    if (node.operation == Operation::constant) return literal(node.number, real_);
    if (node.operation != Operation::scalar) return fmt::format("t{}", index);
    const std::string scalar = "v." + canonical_scalar(node.index);
    return real_ == computes_in(dtype_) ? scalar : fmt::format("Real({})", scalar);
  }

  std::string pass(const std::vector<int>& results) const {
    std::string text;
    for (const int node : nodes_of_pass(formula_, anatomy_, results, anatomy_.is_reused))
      text += fmt::format("      const auto {} = {};\n", term(node),
                          anatomy_.is_reused[node] ? term(node) + "_in(tile)" : value(node));
    return text;
  }

  std::string value(int index) const {
    const Formula::Node& node = formula_.nodes[index];
    const std::string operands =
        join(mapped(node.operands, [&](int each) { return term(each); }), ", ");
    if (node.operation == Operation::input) return term(index) + "_in(tile)";
    if (node.operation == Operation::rotate_half)
      return fmt::format("rotate_half<{}, {}>(v.{}, tile)", type_struct(real_), node.index,
                         operands);
    if (is_reduction(node.operation)) return reduction(node, operands);
    if (takes_reciprocal(op_, dtype_, node)) return fmt::format("quotient({})", operands);
    return fmt::format("each<{}>({})", function_of(node.operation, real_, op_.precise != nullptr),
                       operands);
  }

  std::string reduction(const Formula::Node& node, const std::string& operand) const {
    const char* how = node.operation == Operation::amax   ? "Greatest"
                      : node.operation == Operation::amin ? "Least"
                                                          : "Sum";
    std::string total =
        anatomy_.ends_pass(node)
            ? fmt::format("reduce<{}>(team, [&](const auto&{}) {{\n{}      return {};\n    }})",
                          how, anatomy_.is_in_tile[node.operands[0]] ? " tile" : "",
                          pass(node.operands), operand)
            : fmt::format("fold_groups<{}, {}>(tile, {})", how, node.index, operand);
    if (node.operation != Operation::mean) return total;
    if (node.index != 0)
      return fmt::format("averaged<{}, {}>({})", type_struct(real_), node.index, total);
    return fmt::format("averaged<{}, Team::known_length>({}, team.length)", type_struct(real_),
                       total);
  }

  const RowOp& op_;
  const Formula& formula_;
  const Anatomy& anatomy_;
  Dtype dtype_;
  Dtype real_;
};

}  // namespace

std::string op_struct(const RowOp& op, Dtype dtype, std::string_view name) {
  const Formula& formula = op.formula;
  const Dtype real = real_of(formula, dtype);
  std::string members;
  for (int i = 0; i < std::ssize(formula.arrays); ++i)
    members += fmt::format("    {} {};\n", operand_type(formula.arrays[i], dtype, real),
                           canonical_array(i));
  members += "    size_t rows, cols;\n";
  for (int i = 0; i < formula.scalars; ++i)
    members +=
        fmt::format("    alignas(8) {} {};\n", cuda_type(computes_in(dtype)), canonical_scalar(i));
  return fmt::format(R"(struct {} {{
  using Real = {};
  static constexpr bool has_rows = {}, reduces = {};
  static constexpr size_t group = {};

  struct Arguments {{
{}  }};

  template <class Team>
  static __device__ __forceinline__ void run(const Arguments& v, Team& team) {{
{}  }}
}};
)",
                     name, cuda_type(real), formula.has_rows, op.anatomy.reduces, op.anatomy.group,
                     members, PassWriter(op, dtype).body());
}

std::vector<std::string> template_files_of(const RowOp& op, Dtype dtype) {
  const Dtype real = real_of(op.formula, dtype);
  std::vector<std::string> files = {name_of(real) + ".cuh"};
  for (const Formula::Array& array : op.formula.arrays)
    files.push_back(storage_of(array.type.value_or(dtype), real).first);
  if (op.precise || op.formula.has_approximations()) files.emplace_back("functions.cuh");
  files.emplace_back(op.anatomy.reduces ? "by_teams.cuh" : "by_vectors.cuh");
  for (const Formula::Node& node : op.formula.nodes) {
    if (node.operation == Operation::rotate_half) files.emplace_back("rotate.cuh");
    if (takes_reciprocal(op, dtype, node)) files.emplace_back("quotient.cuh");
  }
  return files;
}

}  // namespace vectune
