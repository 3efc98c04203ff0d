#include <fmt/format.h>

#include "src/cli/console.hpp"
#include "src/cli/inspect_subjects.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

void add_code(const KernelCode& code, const InspectFlags& flags, std::string& text, Json& json) {
  if (flags.sass && code.sass.empty())
    throw run_failed("there is no SASS to print: " + code.why_no_sass);
  if (flags.ptx && code.ptx.empty()) throw run_failed("the file holds no PTX for " + code.name);
  for (const auto& [asked, key, listing] :
       {std::tuple(flags.ptx, "ptx", code.ptx), std::tuple(flags.sass, "sass", code.sass)}) {
    if (!asked) continue;
    text += '\n' + listing;
    json[key] = listing;
  }
}

void add_comparison(const Inspection& kernel, const Inspection& other, const std::string& flags,
                    std::string& text, Json& json) {
  const std::vector<std::string> lines = differences(kernel, other);
  text += fmt::format("With {}, the code {}\n", flags.empty() ? "no flags" : one_line(flags),
                      lines.empty() ? "is the same." : "differs:");
  for (const std::string& line : lines) text += "  " + line + '\n';
  json["against"] = {
      {"same_code", lines.empty()}, {"differences", lines}, {"kernel", inspection_json(other)}};
}

}  // namespace

int run_inspect(const CommonFlags& common, const InspectFlags& flags) {
  const std::vector<Inspection> kernels = inspect_subjects(common, flags);
  std::vector<Inspection> others;
  if (flags.against) {
    InspectFlags changed = flags;
    changed.job.compiler_flags = flags.against;
    others = inspect_subjects(common, changed);
  }
  std::vector<std::string> texts;
  Json list = Json::array();
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    std::string& text = texts.emplace_back(inspection_text(kernels[i]));
    Json& json = list.emplace_back(inspection_json(kernels[i]));
    if (flags.against) add_comparison(kernels[i], others.at(i), *flags.against, text, json);
    add_code(kernels[i].code, flags, text, json);
  }
  print(common.json ? json_document({{"kernels", list}}) : join(texts, "\n"));
  return 0;
}

}  // namespace vectune
