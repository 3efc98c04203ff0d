// Reads the arithmetic of indices and launches.

#include <fmt/format.h>

#include "tuner/families/own/draft/sketch.hpp"

namespace vectune {
namespace {

// Definitions may name each other, so reading one expression gets this many steps.
constexpr int most_expansions = 200;
constexpr std::size_t most_products = 64;

struct Expansion {
  const Sketch& sketch;
  const std::vector<Guard>& guards;
  int steps = 0;

  std::vector<Product> factor(const Phrase& code) {
    if (code.empty() || ++steps > most_expansions) return {{"?"}};
    const std::string& word = code.front();
    if (word == "(") {
      const Phrase inside = phrase_until(code, 1);
      const bool is_cast =
          inside.size() + 2 < code.size() && is_identifier(code[inside.size() + 2]);
      return is_cast ? factor(phrase_between(code, inside.size() + 2, code.size())) : sum(inside);
    }
    if (code.size() > 1) return {{code[1] == "[" ? '@' + word : "?"}};
    if (sketch.scalars.contains(word) || sketch.varies(word)) return {{word}};
    if (const std::size_t i = index_in(guards, code, &Guard::left); i < guards.size())
      return {{'<' + guards[i].axis}};
    const auto local = sketch.text.locals.find(word);
    if (local == sketch.text.locals.end()) return {{word}};
    // A variable that starts at zero counts something.
    return local->second == Phrase{"0"} ? std::vector<Product>{{"?"}} : sum(local->second);
  }

  std::vector<Product> product(const Phrase& code) {
    std::vector<Product> products = {{}};
    for (std::size_t i = 0; i < code.size() && products.size() < most_products; ++i) {
      const Phrase piece = phrase_until(code, i, "* / %");
      const std::string sign = token_at(code, i - 1);
      if (sign == "%") return {{"?"}};
      const std::vector<Product> factors =
          sign == "/" ? std::vector<Product>{{'/' + grouped(as_quantity(sketch, piece))}}
                      : factor(piece);
      std::vector<Product> wider;
      for (const Product& left : products) {
        for (const Product& right : factors) append(wider.emplace_back(left), right);
      }
      products = wider;
      i += piece.size();
    }
    return products;
  }

  std::vector<Product> sum(const Phrase& code) {
    std::vector<Product> products;
    for (std::size_t i = 0; i < code.size(); ++i) {
      const Phrase piece = phrase_until(code, i, "+ -");
      if (token_at(code, i - 1) != "-") append(products, product(piece));
      i += piece.size();
    }
    return products;
  }
};

std::string quantity_from(const Sketch& sketch, const Phrase& code, const Definitions& variables,
                          int& steps) {
  std::string text;
  for (const std::string& token : code) {
    const Definitions& definitions = variables.contains(token) ? variables : sketch.text.constants;
    const std::string digits = token.substr(0, token.find_last_not_of("uUlL") + 1);
    if (is_among(token, "+ - * / %")) {
      text += fmt::format(" {} ", token);
    } else if (is_among(token, "( ) , min max cdiv") || sketch.varies(token)) {
      text += token == "," ? ", " : token;
    } else if (token.starts_with('=')) {  // It is in a job's words already.
      text += token.substr(1);
    } else if (parse_integer(digits) || token == "warpSize") {
      text += token == "warpSize" ? "32" : digits;
    } else if (definitions.contains(token) && ++steps < most_expansions) {
      const std::string value = quantity_from(sketch, definitions.at(token), variables, steps);
      if (value.empty()) return "";
      text += code.size() > 1 ? grouped(value) : value;
    } else {
      return "";
    }
  }
  return text;
}

/// A product of axes, or the value of a constant that is part of the problem. Else empty.
std::string bound_of(const Sketch& sketch, const Phrase& code) {
  const std::vector<Product> products = products_in(sketch, code);
  if (products.size() != 1 || products.front().empty()) return "";
  const Product& factors = products.front();
  if (std::ranges::all_of(factors, [&](const auto& each) { return sketch.scalars.contains(each); }))
    return join(mapped(factors, [&](const auto& each) { return sketch.scalars.at(each); }), " * ");
  if (code.size() > 1 || !is_identifier(code.front()) || looks_tunable(code.front())) return "";
  const std::int64_t value = as_number(sketch, as_quantity(sketch, code)).value_or(0);
  return value > 0 ? std::to_string(value) : "";
}

}  // namespace

bool Sketch::strides() const {
  const Phrase& body = text.body;
  for (std::size_t i = 1; i + 1 < body.size(); ++i) {
    if (body[i] == "gridDim.x" && (is_among(body[i - 1], "* +=") || body[i + 1] == "*"))
      return true;
  }
  return false;
}

std::vector<Guard> guards_in(const Sketch& sketch) {
  const Phrase& body = sketch.text.body;
  std::vector<Guard> guards;
  for (std::size_t i = 1; i + 2 < body.size(); ++i) {
    if (!is_among(body[i], "< >=")) continue;
    const std::string bound = bound_of(sketch, phrase_until(body, i + 1, "; , && || ? /"));
    if (bound.empty()) continue;
    std::size_t begin = i;
    for (int depth = 0;
         begin > 0 && (depth > 0 || !is_among(body[begin - 1], "( ; && || = ? ,"));) {
      --begin;
      depth += int{body[begin] == ")"} - int{body[begin] == "("};
    }
    guards.push_back({phrase_between(body, begin, i), bound});
  }
  return guards;
}

std::vector<Product> products_in(const Sketch& sketch, const Phrase& expression,
                                 const std::vector<Guard>& guards) {
  return Expansion{sketch, guards}.sum(expression);
}

std::string as_quantity(const Sketch& sketch, const Phrase& expression,
                        const Definitions& variables) {
  int steps = 0;
  return quantity_from(sketch, expression, variables, steps);
}

std::string grouped(const std::string& quantity) {
  return quantity.find(' ') == std::string::npos ? quantity : '(' + quantity + ')';
}

std::optional<std::int64_t> as_number(const Sketch& sketch, const std::string& quantity,
                                      std::int64_t extent) {
  auto variables = mapped(sketch.space, [](const auto& knob) { return Variable{knob.name}; });
  auto values = mapped(sketch.space, [](const auto& knob) { return knob.values.front(); });
  for (std::size_t i = 0; extent > 0 && i < sketch.axes.size(); ++i) {
    variables.push_back({sketch.axes[i]});
    values.push_back(extent);
  }
  try {
    return Quantity(quantity, variables).value(values);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace vectune
