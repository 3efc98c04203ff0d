#include "tuner/families/job_file.hpp"
#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/binding.hpp"
#include "tuner/families/own/contents.hpp"
#include "tuner/families/own/job_tables.hpp"
#include "tuner/families/own/op.hpp"

namespace vectune {
namespace {

std::vector<std::string> own_keys() {
  return {"source", "kernel",   "flags",     "arguments", "block",
          "grid",   "shared",   "check",     "reference", "tolerance",
          "axes",   "compiler", "constants", "launch",    "cooperative"};
}

/// Other keys, such as `block`, are also good names for a parameter.
bool is_only_a_key(const std::string& name) {
  return contains(problem_keys, name) ||
         is_among(name, "arguments check flags reference source tolerance");
}

void read_source(const JobFile& job, OwnKernel& own) {
  if (job.compiler_flags) {
    own.flags = parse_flags(*job.compiler_flags, ".");
  } else {
    if_given(own, job.table, "flags", [&](const toml::node& node) {
      own.flags = parse_flags(join(texts_of("flags", node), " "),
                              std::filesystem::path(job.path).parent_path());
    });
  }
  if_given(own, job.table, "compiler", [&](const toml::node& node) {
    const std::vector<std::string> known = {"auto", "nvcc", "nvrtc"};
    own.compiler = lowercase(text_of("compiler", node));
    if (!contains(known, own.compiler)) throw unknown_word("compiler", own.compiler, known);
  });
  if_given(own, job.table, "source",
           [&](const toml::node& node) { set_source(own.call, own, text_of("source", node)); });
}

void read_space(const toml::table& file, OwnKernel& own) {
  if (const toml::table* space = file["space"].as_table()) {
    for (const auto& entry : *space) {
      const std::string name(entry.first.str());
      at_line(own, entry.second, [&] {
        if (is_only_a_key(name)) throw bad_input(name + " belongs above the [space] line");
        add_parameter(own.space, name, texts_of(name, entry.second));
      });
    }
  }
  if (own.space.parameters.empty()) own.space = space_of_one_config();
}

void read_check(const toml::table& file, OwnKernel& own) {
  const int ways = int{file.contains("check")} + int{file.contains("reference")};
  const bool is_all_expected = std::ranges::all_of(
      own.arguments, [](const Operand& each) { return !each.is_written() || has_expected(each); });
  if (ways == 2 || (ways == 0 && !is_all_expected)) {
    throw bad_input(own.job +
                    R"(: say what is right with either check = "c = a + b" or a reference)");
  }
  if_given(own, file, "check",
           [&](const toml::node& node) { set_check(own, join(texts_of("check", node), "\n")); });
  if_given(own, file, "tolerance", [&](const toml::node& node) {
    own.tolerance = node.value_or(-1.0);
    if (!(*own.tolerance >= 0 && *own.tolerance < 1))
      throw bad_input("tolerance is a number from 0 to below 1, such as 1e-4");
  });
}

OpPtr own_from_job(const JobFile& job, const Templates& templates) {
  if (!job.request.empty()) {
    throw bad_input(fmt::format("{}: a job with a source takes no {}. Its check says what is right",
                                job.path, job.request.begin()->first));
  }
  const toml::table& file = job.table;
  OwnKernel own{.job = job.path, .cache_folder = job.cache_folder};
  read_source(job, own);
  read_space(file, own);
  if_given(own, file, "axes", [&](const auto& node) { set_axes(own, texts_of("axes", node)); });
  read_arguments(file, own);
  apply_data_flags(job.data, own);
  read_calls(file, job.kernel, own);
  if_given(own, file, "constraints",
           [&](const toml::node& node) { own.constraints = texts_of("constraints", node); });
  blaming(job.path, [&] { bind_to_source(own, job.dtypes); });
  read_check(file, own);

  std::vector<Operand> operands = filtered(own.arguments, std::not_fn(is_null));
  std::ranges::stable_sort(operands, {}, is_scratch);
  return own_op(own, operands, templates);
}

}  // namespace

bool is_job_key(std::string_view key) {
  return contains(own_keys(), key) || contains(problem_keys, key);
}

Family own_family() {
  return {.job_keys = own_keys(),
          .job_purpose = "a job that names your kernel's source",
          .key_prefix = "kernel ",
          .from_job = own_from_job};
}

}  // namespace vectune
