#include "tuner/families/table.hpp"

namespace vectune {

// Each is defined in its folder's family.cpp.
Family elementwise_family();
Family sum_rows_family();
Family sum_family();
Family rowwise_family();
Family own_family();

const std::vector<Family>& families() {
  static const std::vector<Family> table = {elementwise_family(), sum_rows_family(), sum_family(),
                                            rowwise_family(), own_family()};
  return table;
}

OpPtr op_with_key(std::string_view key, const Templates& templates) {
  // A dump's key may be of any length.
  constexpr std::size_t longest_key = 8192;
  for (const Family& family : families()) {
    if (family.from_key == nullptr || key.size() > longest_key) continue;
    try {
      if (OpPtr op = family.from_key(key, templates); op && op->key == key) return op;
    } catch (const Error&) {
      // It may be another family's.
    }
  }
  return nullptr;
}

bool needs_job(std::string_view key) {
  return std::ranges::any_of(families(), [&](const Family& family) {
    return family.from_job != nullptr && key.starts_with(family.key_prefix);
  });
}

}  // namespace vectune
