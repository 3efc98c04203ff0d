#include "tuner/families/own/range_code.hpp"

namespace vectune {

RangeCode::RangeCode(const OwnKernel& own, const Dispatch::Range& range, const Workload& workload,
                     Language language)
    : own_(own),
      range_(range),
      quantities_(own.quantities(range.config, {workload}).on_gpu(1)),
      language_(language) {}

std::string RangeCode::quantities(const std::vector<std::string>& texts) const {
  return join(mapped(texts, [&](const std::string& text) { return quantity(text); }), ", ");
}

std::string RangeCode::condition() const {
  std::vector<std::string> all = conditions_of(range_, own_.axes);
  const auto is_of_the_call = [&](const std::string& word) {
    return word == "n" || word == "arch" || contains(own_.axes, word);
  };
  for (const std::string& constraint : own_.constraints) {
    if (std::ranges::any_of(words_in(constraint), is_of_the_call))
      all.push_back(quantities_.condition(constraint, language_));
  }
  return join(all, language_ == Language::cpp ? " && " : " and ");
}

}  // namespace vectune
