#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/kernels.hpp"
#include "src/cli/places.hpp"
#include "src/cli/results.hpp"
#include "src/report/page_data.hpp"
#include "src/report/page_html.hpp"
#include "tuner/core/file.hpp"

namespace vectune {

int run_report(const CommonFlags& common, const std::optional<std::string>& output) {
  if (output) require_not_database(*output, common);
  const Kernels kernels = load_kernels(common);
  const Results results(common);
  results.require_any();

  const Json data =
      page_data(kernels, results.catalog(), results.own() ? &*results.own() : nullptr);
  const std::string text =
      common.json
          ? json_document(data)
          : page_html(kernels.templates, data.dump(-1, ' ', false, Json::error_handler_t::replace));
  if (output) {
    write_file(*output, text);
  } else {
    print(text);
  }
  return 0;
}

}  // namespace vectune
