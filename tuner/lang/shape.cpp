#include "tuner/lang/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

std::vector<std::string> split_sides(std::string_view shape) {
  constexpr std::string_view times = "×";
  std::string text;
  while (!shape.empty()) {
    const bool is_times = shape.starts_with(times);
    text += is_times || shape.front() == 'X' ? 'x' : shape.front();
    shape.remove_prefix(is_times ? times.size() : 1);
  }
  return split(text, 'x');
}

std::vector<std::string> sides_of(std::string_view shape, const std::vector<std::string>& axes) {
  std::vector<std::string> sides = split_sides(shape);
  if (contains(sides, "")) throw bad_input(quote(shape) + " is not a shape: a side is missing");
  if (sides.size() == axes.size()) return sides;
  throw bad_input(fmt::format(
      "the shape {} has {} side{}, and this op has {}", quote(shape), sides.size(),
      sides.size() == 1 ? "" : "s",
      axes.size() == 1 ? "the one axis " + axes.front() + ". A product goes in sizes or --sizes"
                       : fmt::format("{} axes: write it as {}", axes.size(), join(axes, " x "))));
}

void require_within_limit(const Extents& shape) {
  if (!is_within_limit(shape))
    throw bad_input("the shape " + format_shape(shape) + " multiplies to over the limit of 2^53");
}

}  // namespace

bool is_within_limit(const Extents& shape) {
  std::uint64_t room = max_product;
  for (const std::uint64_t extent : shape) room /= std::max<std::uint64_t>(extent, 1);
  return room > 0 &&
         std::ranges::all_of(shape, [](std::uint64_t side) { return side <= max_size; });
}

Extents largest_shape(std::size_t axes) {
  Extents shape(axes, 1);
  shape.back() = max_size;
  return shape;
}

Extents parse_shape(std::string_view text, const std::vector<std::string>& axes) {
  if (axes.size() == 1) return {parse_size(text)};
  Extents shape = mapped(sides_of(text, axes), parse_size);
  require_within_limit(shape);
  return shape;
}

std::vector<Extents> parse_shapes(std::string_view text, const std::vector<std::string>& axes,
                                  std::size_t most) {
  const auto require_few = [&](std::size_t count) {
    if (count > most)
      throw bad_input(fmt::format("these shapes are over the limit of {} for one job", most));
  };
  if (split_sides(text).size() == 1) parse_sizes(text);  // Throws for such as 65,536.
  std::set<Extents, ShapeOrder> all;
  for (const std::string& piece : split(text, ',')) {
    std::vector<Extents> shapes(1);
    for (const std::string& side : sides_of(piece, axes)) {
      std::vector<Extents> longer;
      for (const std::uint64_t extent : parse_sizes(side)) {
        for (const Extents& shape : shapes) longer.emplace_back(shape).push_back(extent);
      }
      shapes = std::move(longer);
      require_few(shapes.size());
    }
    require_within_limit(shapes.back());
    all.insert(shapes.begin(), shapes.end());
    require_few(all.size());
  }
  return {all.begin(), all.end()};
}

std::string format_shape(const Extents& shape) {
  return shape.size() == 1 ? format_size(shape.front()) : fmt::to_string(fmt::join(shape, "x"));
}

std::string shapes_word(const std::vector<Extents>& shapes) {
  if (shapes.front().size() == 1)
    return sizes_word(mapped(shapes, [](const Extents& shape) { return shape.front(); }));
  return join(mapped(shapes, [](const Extents& shape) { return format_shape(shape); }), ",");
}

std::string shapes_flag(const std::vector<Extents>& shapes) {
  return (shapes.front().size() == 1 ? "--sizes " : "--shapes ") + shapes_word(shapes);
}

}  // namespace vectune
