#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/export/formats.hpp"
#include "tuner/core/file.hpp"

namespace vectune {
namespace {

void warn_of_suffix(const std::filesystem::path& file, const std::string& format) {
  const std::string suffix = lowercase(file.extension().string());
  const bool is_python = writes_python(format);
  if (is_python ? is_among(suffix, ".cu .cuh .h .hpp .cpp") : suffix == ".py") {
    warn(one_line(file.string()) + (is_python ? " gets Python. For C++, leave out --format"
                                              : " gets C++. For Python, add --format torch"));
  }
}

}  // namespace

int run_export(const CommonFlags& common, const ExportFlags& flags) {
  const Templates templates = load_templates(common);
  JobFlags asked = flags.job;
  asked.default_sizes = "2^20";  // For a self-test.
  if (flags.self_test && !asked.sizes && !asked.shapes) asked.n = flags.n;
  const Job job = make_job(asked, templates);
  if (flags.self_test) require_shapes(job);
  std::vector<std::filesystem::path> inputs = job.ops.front()->files();
  if (flags.job.file) inputs.emplace_back(*flags.job.file);
  if (flags.output) require_not_input(*flags.output, common, inputs);
  const Json fields =
      export_fields({job, [&] { return open_results(common, templates); }, warn}, flags);
  const auto source = fields.at("source").get<std::string>();
  if (flags.output) {
    warn_of_suffix(*flags.output, flags.format);
    write_file(*flags.output, source);
  }
  if (common.json) {
    print(json_document(fields));
  } else if (!flags.output) {
    print(source);
  }
  return 0;
}

}  // namespace vectune
