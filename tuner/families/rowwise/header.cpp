#include <fmt/format.h>

#include <set>

#include "tuner/codegen/header_text.hpp"
#include "tuner/codegen/source_text.hpp"
#include "tuner/families/rowwise/repertoire.hpp"
#include "tuner/lang/canonical.hpp"
#include "tuner/steps/signature.hpp"

namespace vectune {
namespace {

/// Writes the kernels, and for each function what chooses among them.
class RowDispatcher {
 public:
  explicit RowDispatcher(const RowOp& op) : op_(op) {}

  void write(const Dispatch& dispatch) {
    const std::string op_name = op_struct_name(dispatch);
    std::vector<Tiling> own;
    std::string choice;
    for (auto [conditions, tiling, remark] : turns_of(dispatch)) {
      const std::size_t number = tilings_.size() + own.size() + 1;
      const std::size_t found = tilings_.size() + add_once(own, tiling) + 1;
      const std::string config = fmt::format("Config{}", found);
      const std::string kernel = fmt::format("kernel{}", found);
      if (found == number) {
        code_ += comment({remark}) + config_struct(tiling, config);
        code_ += kernel_text(op_, tiling, "static", kernel, op_name, config) + '\n';
      }
      conditions.push_back(fmt::format("launches({}{{}}, {})", config, kernel));
      choice += fmt::format("  if ({}) return error;\n", join(conditions, " && "));
    }
    append(tilings_, own);
    code_ += fmt::format(
        R"(static inline cudaError_t dispatch(const {0}::Arguments& v, cudaStream_t stream) {{
  const size_t rows = v.rows, cols = v.cols;
{1}{2}  cudaError_t error = cudaErrorInvalidValue;
  const auto launches = [&](auto config, auto kernel) {{
    return try_launch<{0}, decltype(config)>(kernel, v, regions, stream, error);
  }};
{3}  return error;
}}

)",
        op_name, refusals(), model_lookup(dispatch), choice);
  }

  std::string text(const std::vector<const Dispatch*>& dispatches) const {
    std::vector<std::string> files = {"rows_launch.cuh"};
    if (!dispatches.front()->models.empty()) files.emplace_back("models.cuh");
    return device_code(dispatches, tilings_, files, code_);
  }

 private:
  std::string refusals() const {
    std::string regions;
    bool writes_each_row = false;
    for (int i = 0; i < std::ssize(op_.formula.arrays); ++i) {
      const Formula::Array& array = op_.formula.arrays[i];
      writes_each_row |= array.result && columns_sharing(array.subscript) == 0;
      regions += fmt::format("      {{v.{}, Region::{}, rows, cols}},\n", canonical_array(i),
                             op_.anatomy.uses[i]);
    }
    std::string faults = writes_each_row ? "cols == 0 || " : "";
    for (const int divisor : op_.anatomy.divisors)
      faults += fmt::format("cols % {} != 0 || ", divisor);
    return fmt::format(R"(  if (rows == 0{}) return cudaSuccess;
  const Region regions[] = {{
{}  }};
  if ({}!are_valid(regions)) return cudaErrorInvalidValue;
)",
                       writes_each_row ? "" : " || cols == 0", regions, faults);
  }

  const RowOp& op_;
  std::vector<Tiling> tilings_;
  std::string code_;
};

std::vector<std::string> row_declaration(const Function& function, const std::string& start,
                                         std::string_view end) {
  std::vector<std::string> parameters = Parameters(function.op(), function.dtype(), false).declared;
  parameters.emplace_back("cudaStream_t stream = nullptr");
  return wrapped(start + function.name + '(', parameters, end);
}

std::string row_function(const Function& function, const std::string& detail) {
  return fmt::format(
      "{}\n{}\n}}\n\n",
      join(row_declaration(function, "[[maybe_unused]] static inline cudaError_t ", ") {"), "\n"),
      join(wrapped(fmt::format("  return {0}::dispatch({0}::{1}::Arguments{{", detail,
                               op_struct_name(function.dispatches.front())),
                   Parameters(function.op(), function.dtype(), false).arguments, "}, stream);"),
           "\n"));
}

}  // namespace

std::string RowOp::header(const std::vector<Function>& functions, const Warn&) const {
  std::vector<std::string> lines = summary_of(*this);
  append(lines, header_promises("An output may be an input. Any other overlap"));
  if (fits_width)
    lines.emplace_back(
        "Any width that is not listed, and rows that are not aligned, get a general kernel.");
  RowDispatcher dispatcher(*this);
  std::set<std::string_view> includes;
  for (const Function& function : functions) {
    dispatcher.write(function.dispatches.front());
    for (const Operand& each : filtered(operands, &Operand::is_array))
      includes.insert(facts_of(each.dtype(function.dtype())).cuda_header);
    lines.emplace_back();
    append(lines, row_declaration(function, "cudaError_t vectune::", ");"));
    lines.emplace_back();
    append(lines, function.provenance());
  }
  const std::string code = dispatcher.text(
      mapped(functions, [](const Function& each) { return &each.dispatches.front(); }));
  return header_text(comment(lines), includes, code, [&](const std::string& detail) {
    return join(mapped(functions, [&](const Function& each) { return row_function(each, detail); }),
                "");
  });
}

}  // namespace vectune
