// The input is read as one size, and as a list.

#include <algorithm>

#include "tests/fuzz/support.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

void check_size(std::uint64_t n) {
  require_that(n <= max_size, "a size is within the limit", format_size(n));
  require_that(parse_size(format_size(n)) == n, "a size reads back", format_size(n));
}

}  // namespace

void fuzz(std::string_view input) {
  std::uint64_t n = 0;
  if (accepts([&] { n = parse_size(input); })) check_size(n);

  std::vector<std::uint64_t> sizes;
  if (!accepts([&] { sizes = parse_sizes(input); })) return;
  require_that(!sizes.empty() && sizes.front() > 0, "a list starts above zero");
  require_that(std::ranges::adjacent_find(sizes, std::greater_equal()) == sizes.end(),
               "a list ascends");
  check_size(sizes.back());
}

}  // namespace vectune
