// Guesses each argument's role, length and data from how the kernel uses it.

#include <fmt/format.h>

#include "tuner/families/own/draft/sketch.hpp"

namespace vectune {
namespace {

struct ArrayUse {
  bool reads = false;
  bool writes = false;
  bool is_atomic = false;
  bool is_passed_on = false;
  bool needs_positive = false;
  bool is_scalar = true;          ///< Only its first element is touched.
  std::vector<Product> products;  ///< Of all its indices.
};

void note_access(ArrayUse& use, const Phrase& body, std::size_t at) {
  std::size_t before = at - 1;
  while (before > 0 && is_among(body[before], "( & -")) --before;
  std::size_t after = at + 1;
  const bool is_element = body[at - 1] == "*" || token_at(body, after) == "[" ||
                          (token_at(body, after) == ")" && token_at(body, after + 1) == "[");
  while (is_among(token_at(body, after), "[ ) .")) {
    after += body[after] == "[" ? phrase_until(body, after + 1, ";").size() + 2
                                : 1 + std::size_t{body[after] == "."};
  }
  const std::string next = token_at(body, after);
  const bool updates = is_among(next, "+= -= *= /= |= &= ^= ++ --");
  use.needs_positive |=
      is_among(body[before], "log logf __logf log2 log2f log10f sqrt sqrtf rsqrt rsqrtf pow powf");
  if (body[before].starts_with("atomic")) {
    use.is_atomic = true;
  } else if (next == "=" || (updates && is_element)) {
    use.writes |= is_element;
    use.reads |= updates;
  } else if (body[before].starts_with("__ld") ||
             (is_element && (body[at - 1] != "&" || !is_identifier(body[before])))) {
    use.reads = true;
  } else if (is_among(body[at - 1], "( , &")) {
    use.is_passed_on = true;
  }
}

ArrayUse use_of(const Sketch& sketch, const std::string& array) {
  const Phrase& body = sketch.text.body;
  const std::vector<Guard> guards = guards_in(sketch);
  std::vector<std::string> names = {array};
  ArrayUse use;
  for (std::size_t i = 1; i + 1 < body.size(); ++i) {
    const Phrase value = body[i + 1] == "=" ? phrase_until(body, i + 2) : Phrase();
    if (is_among(body[i - 1], "* __restrict__") && is_identifier(token_at(body, i - 2)) &&
        std::ranges::find_first_of(value, names) != value.end())
      add_once(names, body[i]);
    if (!contains(names, body[i]) || is_among(body[i - 1], ". ->")) continue;
    note_access(use, body, i);
    const std::size_t open = i + (body[i + 1] == ")" ? 2 : 1);
    const Phrase index =
        is_among(token_at(body, open), "[ + +=") ? phrase_until(body, open + 1) : Phrase();
    use.is_scalar &= index == Phrase{"0"} || (index.empty() && !use.is_passed_on);
    append(use.products, products_in(sketch, index, guards));
  }
  use.is_scalar &= use.reads || use.writes || use.is_atomic;
  return use;
}

auto side_rank(const Product& sides) {
  return std::pair(std::ranges::count_if(sides, is_identifier), sides.size());
}

/// The axes and numbers that the largest product of the indices spans.
Product sides_of(const Sketch& sketch, const ArrayUse& use) {
  Product largest;
  for (const Product& product : use.products) {
    Product sides;
    std::size_t strides = 0;
    for (const std::string& factor : product) {
      if (factor.starts_with('<')) append(sides, split(factor.substr(1), '*'));
      if (sketch.covers.contains(factor)) append(sides, split(sketch.covers.at(factor).axis, '*'));
      if (sketch.scalars.contains(factor)) sides.push_back(sketch.scalars.at(factor));
      strides += sketch.scalars.count(factor);
    }
    // Rows of a known length, counted by something unknown.
    const auto spare =
        filtered(sketch.axes, [&](const std::string& axis) { return !contains(sides, axis); });
    if (strides > 0 && strides == sides.size() && product.size() > strides && !spare.empty())
      sides.insert(sides.begin(), spare.back());
    if (side_rank(sides) > side_rank(largest)) largest = sides;
  }
  return largest;
}

bool is_by_block(const ArrayUse& use) {
  return !use.products.empty() && std::ranges::all_of(use.products, [](const Product& each) {
    return each == Product{"blockIdx.x"};
  });
}

/// Keys for an input's data, and the reason for them.
Sketch::Line data_of(const Sketch& sketch, const std::string& name, const ArrayUse& use,
                     Dtype type) {
  if (use.is_atomic) return {R"(, fill = "zeros")", "atomics update it"};
  if (use.needs_positive && !is_integer(type))
    return {", fill = { range = [0.01, 1] }", "log or sqrt needs it positive"};
  if (!is_integer(type) || type == Dtype::boolean) return {};
  if (contains(use.products, Product{"1"}) && has_word(name, "offset offsets ptr rowptr indptr"))
    return {R"(, fill = "iota")", "offsets must ascend, so give real ones with file = \"x.npy\""};
  for (const DeclaredParameter& other : sketch.parameters) {
    if (!other.is_pointer || element_bytes(type) < 4) continue;
    const auto products = use_of(sketch, other.name).products;
    if (std::ranges::any_of(products,
                            [&](const Product& each) { return contains(each, '@' + name); }))
      return {fmt::format(R"(, fill = {{ range = [0, "{}"] }})", sketch.axes.back()),
              "it indexes " + other.name};
  }
  return {", fill = { range = [0, 100] }", "the range of its numbers is unknown"};
}

Sketch::Line array_line(Sketch& sketch, const DeclaredParameter& array, const Product& largest) {
  const ArrayUse use = use_of(sketch, array.name);
  const bool may_write =
      use.is_passed_on && !use.reads && !has_word(array.name, "in input src a b x");
  const bool is_written = !array.is_const && (use.writes || use.is_atomic || may_write);
  const std::string role = !is_written ? "in" : use.reads || use.is_atomic ? "inout" : "out";
  sketch.has_output |= is_written;
  std::vector<std::string> reasons;
  if (!array.is_const)
    reasons.emplace_back(role == "in"    ? "no write is seen"
                         : role == "out" ? "no read is seen"
                                         : "read and written");

  Product sides = sides_of(sketch, use);
  if (use.is_scalar) {
    sides = {"1"};
    reasons.emplace_back("only its first element is used");
  } else if (is_written && is_by_block(use) && !sketch.block_results.empty()) {
    sides = {sketch.block_results};
    reasons.emplace_back("an element for each block");
  } else {
    reasons.emplace_back(sides.empty() ? "its indices do not show its length"
                                       : "length from its indices");
    if (sides.empty()) sides = largest;
  }

  // A vector, such as float4, is so many of the job's elements.
  const bool is_vector = is_among(array.type.substr(array.type.size() - 1), "2 3 4");
  std::optional<Dtype> type = dtype_suggested_by(array.type);
  std::string keys;
  if (!type) {
    type = is_vector ? dtype_named(array.type.substr(0, array.type.size() - 1)) : std::nullopt;
    if (!type) reasons.push_back(fmt::format("one f32 for each {}", array.type));
    keys = fmt::format(R"(, type = "{}")", name_of(type.value_or(Dtype::f32)));
  }
  if (is_vector && type) sides.insert(sides.begin(), array.type.substr(array.type.size() - 1));
  const Sketch::Line data =
      role == "out" ? Sketch::Line() : data_of(sketch, array.name, use, type.value_or(Dtype::f32));
  if (!data.guess.empty()) reasons.push_back(data.guess);
  const bool ascends = data.text.ends_with("\"iota\"");
  return {fmt::format(R"({} = "{}{}"{}{})", role, join(sides, " * "), ascends ? " + 1" : "", keys,
                      data.text),
          join(reasons, "; ")};
}

Sketch::Line scalar_line(const Sketch& sketch, const DeclaredParameter& scalar) {
  const std::string& name = scalar.name;
  if (const auto axis = sketch.scalars.find(name); axis != sketch.scalars.end()) {
    return {fmt::format(R"(value = "{}")", axis->second),
            axis->second.find(name) == std::string::npos ? "a stride, with no padding" : ""};
  }
  const Dtype type = dtype_named(scalar.type).value_or(Dtype::i32);
  const char* value = type == Dtype::boolean                             ? "false"
                      : has_word(name, "start offset pad padding first") ? "0"
                      : is_integer(type)                                 ? "1"
                      : has_word(name, "eps epsilon")                    ? "1e-5"
                                                                         : "0.5";
  return {fmt::format("value = {}", value), "give it a value that it really has"};
}

}  // namespace

bool has_block_results(const Sketch& sketch) {
  const auto cover = sketch.covers.find("blockIdx.x");
  return cover != sketch.covers.end() && !cover->second.per_block.empty() &&
         std::ranges::any_of(sketch.parameters, [&](const DeclaredParameter& each) {
           const ArrayUse use = use_of(sketch, each.name);
           return each.is_pointer && use.writes && is_by_block(use);
         });
}

void guess_arguments(Sketch& sketch) {
  Product largest;
  for (const DeclaredParameter& each :
       filtered(sketch.parameters, std::mem_fn(&DeclaredParameter::is_pointer))) {
    const Product sides = sides_of(sketch, use_of(sketch, each.name));
    if (side_rank(sides) > side_rank(largest)) largest = sides;
  }
  if (std::ranges::none_of(largest, is_identifier)) largest = sketch.axes;
  sketch.most_sides = std::ranges::count_if(largest, is_identifier);
  for (const DeclaredParameter& each : sketch.parameters) {
    const Sketch::Line line =
        each.is_pointer ? array_line(sketch, each, largest) : scalar_line(sketch, each);
    sketch.arguments.push_back(
        {fmt::format(R"({{ name = "{}", {} }},)", each.name, line.text), line.guess});
  }
}

}  // namespace vectune
