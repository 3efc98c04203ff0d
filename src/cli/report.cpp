#include "src/cli/console.hpp"
#include "src/cli/places.hpp"
#include "src/report/page_data.hpp"
#include "src/report/page_html.hpp"
#include "tuner/core/file.hpp"

namespace vectune {

int run_report(const CommonFlags& common, const std::optional<std::string>& output) {
  if (output) require_not_input(*output, common);
  const Templates templates = load_templates(common);
  const Results results = open_results(common, templates);
  results.require_any();

  const Json data = page_data(results, common.json);
  const std::string text =
      common.json ? json_document(data)
                  : page_html(templates, data.dump(-1, ' ', false, Json::error_handler_t::replace));
  if (output) {
    write_file(*output, text);
  } else {
    print(text);
  }
  return 0;
}

}  // namespace vectune
