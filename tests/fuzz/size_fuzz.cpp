// The input is read as one size, as a list of them, and as shapes.

#include <algorithm>

#include "tests/fuzz/support.hpp"
#include "tuner/lang/shape.hpp"
#include "tuner/lang/size.hpp"

namespace vectune {
namespace {

void check_size(std::uint64_t n) {
  require_that(n <= max_size, "a size is within the limit", format_size(n));
  require_that(parse_size(format_size(n)) == n, "a size reads back", format_size(n));
}

void check_shapes(std::string_view input, const std::vector<std::string>& axes) {
  std::vector<Extents> shapes;
  if (!accepts([&] { shapes = parse_shapes(input, axes, 256); })) return;
  for (const Extents& shape : shapes) {
    const std::string text = format_shape(shape);
    require_that(is_within_limit(shape), "a shape is within the limit", text);
    require_that(parse_shape(text, axes) == shape, "a shape reads back", text);
  }
}

}  // namespace

void fuzz(std::string_view input) {
  check_shapes(input, {"rows", "cols"});
  check_shapes(input, {"a", "b", "c"});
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
