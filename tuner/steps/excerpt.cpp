#include "tuner/steps/excerpt.hpp"

#include <fmt/format.h>

#include "tuner/steps/config_table.hpp"
#include "tuner/steps/shorten.hpp"

namespace vectune {
namespace {

constexpr std::string_view base_pattern = R"(template <class Config>
struct {} : Defaults {{
  template <class Op>
  static __device__ __forceinline__ void run(const Arrays<Op>& v) {{
    {}<Op, Config>(v);
  }}
}};

)";

/// The values that each condition takes.
class Outcomes {
 public:
  void add(const std::string& condition, bool value) { values_[condition].insert(value); }

  /// For a template's parameter: it takes each of `used`, of all that the templates ask about.
  void add(std::string_view parameter, const Words& used, std::string_view all) {
    for (const std::string& value : used) {
      for (const std::string& asked : split(all, ' '))
        add(fmt::format("{} == {}", parameter, asked), asked == value);
    }
  }

  Facts constants() const {
    Facts facts;
    for (const auto& [condition, values] : values_) {
      if (values.size() == 1) facts[condition] = *values.begin();
    }
    return facts;
  }

 private:
  std::map<std::string, std::set<bool>> values_;
};

std::string from_arch(int arch) { return fmt::format("__CUDA_ARCH__ >= {}0", arch); }

bool mentions(const std::string& code, const std::string& name) {
  for (auto at = code.find(name); at != std::string::npos; at = code.find(name, at + 1)) {
    if (!is_word_letter(code[at + name.size()])) return true;
  }
  return false;
}

}  // namespace

void Excerpt::add(const SteppedOp& op, Dtype dtype, const std::string& name) {
  ops_.emplace_back(&op, dtype);
  append(op_files_, op.files_before_arithmetic(dtype));
  op_structs_ += op.arithmetic(dtype, name) + '\n';
  op_names_.insert({name, type_struct(dtype)});
}

void Excerpt::add(const Step& step, const std::string& name) {
  steps_.push_back({step, name});
  files_.push_back(step.file);
}

void Excerpt::add_rows(const std::vector<Step>& steps) {
  for (const Step& step : steps) add(step, "Row");
  has_rows_ = true;
}

bool Excerpt::is_edited() const {
  static const Templates built_in;
  const auto differs = [&](const std::vector<std::string>& files) {
    return templates_.amalgamate(files) != built_in.amalgamate(files);
  };
  return differs(op_files_) || differs(files_);
}

Facts Excerpt::facts() const {
  Outcomes outcomes;
  for (const auto& [op, dtype] : ops_) {
    for (int k = 0; k <= 3; ++k)
      outcomes.add(fmt::format("Op::inputs > {}", k), op->formula.inputs() > k);
    outcomes.add("Op::outputs > 1", op->formula.outputs() > 1);
    outcomes.add("sizeof(Pack) == 8", element_bytes(dtype) == 8);
    outcomes.add("sizeof(typename Op::Pack) == 8", element_bytes(dtype) == 8);
    outcomes.add("Op::layout", {"Layout::" + op->layout()},
                 "Layout::separate Layout::planar Layout::interleaved");
  }
  for (const auto& [step, name] : steps_) {
    outcomes.add("Config::backward", step.backward);
    outcomes.add("!Config::backward", !step.backward);
    outcomes.add("Config::bulk_store", step.store == "bulk");
    outcomes.add("Config::dependent", step.is_dependent());
    outcomes.add("Config::releases", step.dependent == "early");
    outcomes.add("Config::prefetch_kib > 0", step.prefetch_kib > 0);
    outcomes.add("Config::most_blocks > 0", step.shape.most_blocks > 0);
    outcomes.add("Config::rows > 1", step.shape.rows > 1);
    outcomes.add("Config::waves > 0", step.shape.waves > 0);
    outcomes.add("Bytes > widest_access", false);
    outcomes.add("Bytes > widest_access", step.vec_bytes > 16);
    outcomes.add("Bytes",
                 {std::to_string(step.vec_bytes), std::to_string(std::min(step.vec_bytes, 16))},
                 "4 8 16 32");
    for (const std::string& load : step.loads)
      outcomes.add("Load", {hint_of(load)}, "normal cg cs nc na na256");
    outcomes.add("Store", {hint_of(step.store)}, "normal cs wt na");
  }
  Facts facts = outcomes.constants();
  if (!has_rows_) facts["sizeof...(Later) > 0"] = false;
  if (is_flat()) facts[from_arch(53)] = facts[from_arch(70)] = true;
  return facts;
}

Lines Excerpt::library() const {
  std::vector<std::string> files = op_files_;
  const std::string first = templates_.amalgamate(files);
  append(files, files_);
  const std::string kernels = templates_.amalgamate(files).substr(first.size());
  if (is_edited()) return lines_of(first + op_structs_ + kernels);

  Facts known = facts();
  Lines lines = folded(lines_of(first + op_structs_), known);
  // The arithmetic also serves the caller's fallback, so only the kernels may assume a target.
  for (const int arch : {80, 90}) {
    const auto needs = [&](const NamedStep& each) { return each.step.least_arch() >= arch; };
    if (is_flat() && std::ranges::all_of(steps_, needs)) known[from_arch(arch)] = true;
  }
  append(lines, folded(lines_of(kernels), known));

  const bool has_inputs = known.contains("Op::inputs > 0") && known.at("Op::inputs > 0");
  const bool is_separate = known["Op::layout == Layout::separate"];
  for (std::string& line : lines) {
    if (!has_inputs) break;
    replace_all(line, "Op::slots", "Op::inputs");
    replace_all(line, "[[maybe_unused]] const size_t at", "const size_t at");
    if (is_separate) replace_all(line, "Op::pointers", "Op::inputs");
  }
  if (!has_rows_) {
    for (std::string& line : lines) replace_all(line, "class... Later, ", "");
  }
  if (is_separate) inline_addresses(lines);
  return lines;
}

std::string Excerpt::step_structs(const std::string& users) const {
  const bool takes_all = is_edited();
  const auto used_constants = [&](const Step& step) {
    return filtered(constants_of(step), [&](const Constant& constant) {
      return takes_all || mentions(users, "Config::" + constant.first);
    });
  };
  std::string text;
  if (is_flat()) {
    for (const auto& [step, name] : steps_) {
      text += fmt::format("struct {} {{\n{}}};\n\n", name, declarations(used_constants(step)));
    }
    return text;
  }

  const std::vector<Constant> defaults = used_constants(fixed_step("", "", 256));
  if (has_rows_)
    return row_template(mapped(steps_, &NamedStep::step), mapped(defaults, &Constant::first));
  text = fmt::format("struct Defaults {{\n{}}};\n\n", declarations(defaults));
  std::vector<std::string> functions;
  for (const NamedStep& each : steps_) add_once(functions, each.step.function);
  for (const std::string& function : functions)
    text += fmt::format(base_pattern, capitalized(function), function);
  for (const auto& [step, name] : steps_) {
    std::string own = declarations(filtered(
        used_constants(step), [&](const Constant& each) { return !contains(defaults, each); }));
    if (mentions(users, "Config::shape")) own += shape_member(step.shape);
    text += fmt::format("struct {0} : {1}<{0}> {{{2}{3}}};\n", name, capitalized(step.function),
                        own.empty() ? "" : "\n", own);
  }
  return text + '\n';
}

std::string Excerpt::text(const std::string& code, const Words& entries) const {
  Lines lines = library();
  const auto with_rest = [&](const std::string& users) {
    Lines all = lines;
    append(all, lines_of(step_structs(users + code) + code));
    return all;
  };
  if (is_edited()) return join(with_rest(join(lines, "\n")), "\n") + "\n\n";

  // Helpers go into their callers only if that leaves no other use of them.
  Words roots = entries;
  roots.insert({"normal", "cg", "cs", "nc", "na", "na256", "wt"});
  for (const std::string& line : lines_of(step_structs("") + code)) {
    for (const std::string& name : names_in(line)) roots.insert(name);
  }
  lines = pruned(lines, roots);
  if (form_ == Form::header) {
    const auto has_one_output = [](const auto& each) { return each.first->formula.outputs() == 1; };
    if (std::ranges::all_of(ops_, has_one_output)) shorten_stores(lines);
    shorten_header(lines);
    lines = pruned(lines, roots);
  }
  for (const char* macro : {"VECTUNE_LOAD", "VECTUNE_STORE"}) inline_macro(lines, macro);
  for (const char* function : {"store_vector", "store_outputs", "drain_staging", "copy_out",
                               "prefetch_ahead", "await_producer"}) {
    inline_function(lines, function);
    lines = pruned(lines, roots);
  }
  for (const char* function : {"place_in_tile", "first_tile", "stride"})
    inline_expression(lines, function);
  lines = pruned(lines, roots);
  lines = with_rest(join(lines, "\n"));
  if (has_rows_) shorten_table(lines);
  lines = pruned(lines, entries);

  const bool is_simple = count_name(lines, "Signature") + count_name(lines, "through_f32") == 0;
  if (!is_flat() || !is_simple) return text_of(lines);
  std::erase_if(lines, [&](const std::string& line) {
    return form_ == Form::bare &&
           (line == "  void* workspace;" || line.ends_with(" scalar[Op::scalar_slots];"));
  });
  for (std::string& line : lines) replace_all(line, "reinterpret_cast<size_t>(v.workspace)", "0");
  lines = pruned(lines, entries);
  const Step& step = steps_.front().step;
  Words structs = op_names_;
  structs.insert(steps_.front().name);
  for (std::string& line : lines) {
    for (const std::string& op : op_names_)
      replace_all(line, fmt::format("<{}, {}>", op, steps_.front().name), "");
  }
  lines = flattened(lines, structs);
  // In a loop within a loop, the compiler would choose other registers than it did when timed.
  if (step.shape.waves == 0 || step.unroll == 1) inline_tile_loop(lines);
  if (step.unroll == 1) std::erase(lines, "#pragma unroll");
  if (step.unroll == 1 && step.function == "plain") inline_single_turns(lines);
  if (is_among(step.function, "plain async bulk") && ops_.front().first->is_pointwise)
    shorten_flat(lines, step, entries);
  if (step.shape.waves == 0) {
    std::erase(lines, "  unsigned phase = 0;");
    for (std::string& line : lines) replace_all(line, "phase++ % 2", "0");
  }
  return text_of(pruned(lines, entries));
}

}  // namespace vectune
