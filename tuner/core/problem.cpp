#include "tuner/core/problem.hpp"

#include <numeric>

#include "tuner/core/text.hpp"

namespace vectune {

Dtype parse_dtype(std::string_view text) {
  std::string word = lowercase(trim(text));
  if (is_among(word.substr(0, word.find('.')), "torch np numpy jnp cp cupy tl"))
    word.erase(0, word.find('.') + 1);
  for (std::size_t i = 0; i < dtype_table.size(); ++i) {
    if (is_among(word, dtype_table[i].names)) return static_cast<Dtype>(i);
  }
  throw unknown_word("dtype", text, mapped(dtype_table, [](const DtypeFacts& facts) {
                       return split(facts.names, ' ')[0];
                     }));
}

std::string name_of(Dtype dtype) {
  const std::string_view names = facts_of(dtype).names;
  return std::string(names.substr(0, names.find(' ')));
}

std::vector<std::string> dtype_names() {
  std::vector<std::string> names;
  for (int i = 0; is_built_in(static_cast<Dtype>(i)); ++i)
    names.push_back(name_of(static_cast<Dtype>(i)));
  return names;
}

Cache parse_cache(std::string_view text) {
  const std::size_t place = index_in(cache_table, lowercase(trim(text)), &CacheFacts::name);
  if (place == cache_table.size()) throw unknown_word("cache state", text, cache_names());
  return static_cast<Cache>(place);
}

std::string name_of(Cache cache) { return std::string(facts_of(cache).name); }

std::vector<std::string> cache_names() {
  return mapped(cache_table, [](const CacheFacts& facts) { return std::string(facts.name); });
}

bool ShapeOrder::operator()(const Extents& a, const Extents& b) const {
  if (a.size() != b.size()) return a.size() < b.size();
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

Problem problem_at(const Workload& workload, const Extents& extents) {
  return {workload,
          std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies()),
          extents.size() > 1 ? extents : Extents()};
}

}  // namespace vectune
