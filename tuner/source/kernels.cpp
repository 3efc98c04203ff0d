#include "tuner/source/kernels.hpp"

#include <algorithm>

namespace vectune {
namespace {

constexpr std::string_view qualifiers =
    "const volatile struct typename __restrict__ __restrict __grid_constant__";
constexpr std::string_view type_words =
    "void bool char short int long signed unsigned float double class";

struct Range {
  std::size_t begin;
  std::size_t end;
};

/// The items between the bracket at `open` and its partner, without their default values.
std::vector<Range> items_of(const Outline& outline, std::size_t open) {
  std::vector<Range> items;
  const std::size_t close = outline.skip(open) - 1;
  for (std::size_t i = open + 1; i < close; ++i) {
    Range& item = items.emplace_back(Range{i, i});
    while (i < close && !is_among(outline.text(i), ", =")) item.end = i = outline.skip(i);
    while (i < close && outline.text(i) != ",") i = outline.skip(i);
  }
  return items;
}

/// Whether it is a qualifier, or a macro for one.
bool is_qualifier(const Outline& outline, const Names& words) {
  return std::ranges::all_of(words, [&](std::string_view word) {
    return is_among(word, qualifiers) || outline.is_macro(word);
  });
}

KernelDeclaration::Parameter read_parameter(const Outline& outline, Range range) {
  KernelDeclaration::Parameter parameter;
  std::vector<std::size_t> pieces;
  bool is_const = false;
  for (std::size_t i = range.begin; i < range.end; i = outline.skip(i)) {
    if (outline.text(i) == "__attribute__") {
      ++i;
    } else if (outline.text(i) == "[" && outline.text(i + 1) == "[") {
      continue;
    } else if (is_among(outline.text(i), "* [")) {
      parameter.is_pointer = true;
    } else if (const Names words = outline.words(i, i + 1);
               outline.is_word(i) && is_qualifier(outline, words)) {
      is_const |= !parameter.is_pointer && words.contains("const");
    } else if (outline.text(i) != ".") {
      pieces.push_back(i);
    }
  }
  parameter.is_const = is_const && parameter.is_pointer;
  if (pieces.size() > 1 && outline.is_word(pieces.back()) &&
      !is_among(outline.text(pieces.back()), type_words) &&
      outline.text(pieces.back() - 1) != "::") {
    parameter.name = outline.text(pieces.back());
    pieces.pop_back();
  }
  bool follows_word = false;
  for (const std::size_t piece : pieces) {
    for (std::size_t i = piece, end = outline.skip(piece); i < end; ++i) {
      if (follows_word && outline.is_word(i)) parameter.type += ' ';
      parameter.type += outline.text(i);
      follows_word = outline.is_word(i);
    }
  }
  return parameter;
}

}  // namespace

std::vector<KernelDeclaration> kernels_in(const Outline& outline) {
  std::vector<KernelDeclaration> kernels;
  for (const Declaration& function : outline.declarations()) {
    if (function.kind != Declaration::Kind::function || function.names.empty() ||
        outline.is_macro(*function.names.begin()) || outline.text(function.body) != "{" ||
        !outline.words(function.head, function.body).contains("__global__")) {
      continue;
    }
    std::size_t name = function.parameters - 1;
    while (outline.text(name - 1) == "::" && outline.is_word(name - 2)) name -= 2;
    KernelDeclaration& kernel = kernels.emplace_back(KernelDeclaration{function.scope});
    for (; name < function.parameters; ++name) kernel.name += outline.text(name);

    if (function.head != function.begin) {
      for (const Range item : items_of(outline, function.begin + 1)) {
        const std::string_view last = outline.text(item.end - 1);
        const bool is_named = item.end - item.begin > 1 && outline.is_word(item.end - 1) &&
                              !is_among(last, type_words);
        kernel.template_parameters.emplace_back(is_named ? last : "");
      }
    }
    for (const Range item : items_of(outline, function.parameters)) {
      if (item.end == item.begin + 1 && outline.text(item.begin) == "void") continue;
      kernel.parameters.push_back(read_parameter(outline, item));
    }
  }
  return kernels;
}

}  // namespace vectune
