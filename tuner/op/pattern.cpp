#include "tuner/op/pattern.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "tuner/op/numbers.hpp"
#include "tuner/op/quantities.hpp"

namespace vectune {
namespace {

template <class Number>
Number value_of_bound(const Contents::Bound& bound, const Quantities& quantities) {
  if (const auto* text = std::get_if<std::string>(&bound))
    return static_cast<Number>(quantities.value(*text));
  if (const auto* whole = std::get_if<std::int64_t>(&bound)) return static_cast<Number>(*whole);
  const double real = std::get<double>(bound);
  if (std::is_integral_v<Number> && (real != std::trunc(real) || std::abs(real) >= 0x1p63))
    throw bad_input(fmt::format("a range of integers cannot end at {}", real));
  return static_cast<Number>(real);
}

Pattern whole_range(std::int64_t low, std::int64_t high, Dtype dtype) {
  if (low >= high) throw bad_input(fmt::format("no integer is from {} to below {}", low, high));
  for (const std::int64_t end : {low, high - 1}) scalar_bits(dtype, end, "at its range's end");
  return {Pattern::Kind::range, static_cast<Word>(low), static_cast<Word>(high)};
}

Pattern real_range(double low, double high, Dtype dtype) {
  for (const double end : {low, high}) scalar_bits(dtype, end, "at its range's end");
  const Format format = format_of(dtype);
  const double least = value_of(format, real_between(format, low, high, 0));
  if (!(low <= least && least < high))
    throw bad_input(fmt::format("no {} is from {} to below {}", name_of(dtype), low, high));
  return {Pattern::Kind::range, std::bit_cast<Word>(low), std::bit_cast<Word>(high)};
}

Pattern pattern_at(const Array& array, const Quantities& quantities) {
  using Fill = Contents::Fill;
  const Contents& contents = array.contents;
  const Dtype dtype = array.element;
  if (contents.fill == Fill::zeros || contents.fill == Fill::ones)
    return {Pattern::Kind::constant, scalar_bits(dtype, contents.fill == Fill::ones ? 1.0 : 0.0)};
  if (contents.fill == Fill::range && is_integer(dtype)) {
    return whole_range(value_of_bound<std::int64_t>(contents.low, quantities),
                       value_of_bound<std::int64_t>(contents.high, quantities), dtype);
  }
  if (contents.fill == Fill::range) {
    return real_range(value_of_bound<double>(contents.low, quantities),
                      value_of_bound<double>(contents.high, quantities), dtype);
  }
  const std::uint64_t last = array.elements - 1;
  scalar_bits(dtype, static_cast<std::int64_t>(last), "for its last index");
  if (contents.fill == Fill::iota) return {Pattern::Kind::iota};
  if (!is_integer(dtype) && last > std::uint64_t{2} << facts_of(dtype).fraction_bits)
    throw bad_input(fmt::format("{} cannot hold each number up to {}", name_of(dtype), last));
  return {Pattern::Kind::permutation};
}

}  // namespace

Pattern pattern_of(const Op& op, const Array& array, const Problem& problem) {
  if (array.contents.fill == Contents::Fill::random) return {};
  const Quantities quantities = op.quantities(problem);
  try {
    return pattern_at(array, quantities);
  } catch (const Error& error) {
    throw bad_input(fmt::format("at {}, {} cannot be filled: {}", quantities.place(), array.name,
                                error.what()));
  }
}

void require_data(const Op& op, const Array& array, const Problem& problem) {
  pattern_of(op, array, problem);
  for (const DataFile* file : {&array.contents.file, &array.contents.expected}) {
    if (!*file) continue;
    if (file->elements != array.elements) {
      throw bad_input(fmt::format("{} has {} elements, but at {}, {} has {}", file->path,
                                  file->elements, op.quantities(problem).place(), array.name,
                                  array.elements));
    }
    if (file->dtype != array.element || file->dtype == Dtype::boolean)
      load_data(*file, array.element);
  }
}

}  // namespace vectune
