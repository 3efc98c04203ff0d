// Guesses which scalars are the problem's dimensions, and which of those the grid covers.

#include "tuner/families/own/assembly.hpp"
#include "tuner/families/own/draft/sketch.hpp"

namespace vectune {
namespace {

constexpr std::size_t most_scalar_axes = 5;  // The grid may add three.

std::string add_axis(Sketch& sketch, std::string name) {
  for (;; name.append(name.ends_with('_') ? "axis" : "").insert(0, "the_")) {
    OwnKernel trial;
    try {
      set_axes(trial, {name});
    } catch (const Error&) {
      continue;
    }
    if (!contains(sketch.axes, name) && !sketch.varies(name)) return sketch.axes.emplace_back(name);
  }
}

bool is_stride(const std::string& name) {
  return has_word(name, "stride pitch ld lda ldb ldc ldd ldx ldy incx incy");
}

bool is_dimension(const Sketch& sketch, const std::string& name) {
  if (has_word(name, "start offset seed pad padding iters iterations repeat shift")) return false;
  const Phrase& body = sketch.text.body;
  const Phrase bound = {"<", name};
  return std::search(body.begin(), body.end(), bound.begin(), bound.end()) != body.end() ||
         has_word(name,
                  "n m k b t c d h w v oc nx ny nz size dsize len length count num numel rows "
                  "cols nrows ncols columns width height depth dim side batch channels "
                  "elements nnz hidden");
}

void find_scalars(Sketch& sketch) {
  std::vector<std::string> strides;
  for (const DeclaredParameter& each : sketch.parameters) {
    const std::optional<Dtype> type = dtype_named(each.type);
    if (each.is_pointer || !type || !is_integer(*type) || element_bytes(*type) < 4) continue;
    if (is_stride(each.name)) {
      strides.push_back(each.name);
    } else if (is_dimension(sketch, each.name) && sketch.axes.size() < most_scalar_axes) {
      sketch.scalars[each.name] = add_axis(sketch, each.name);
    }
  }
  // A stride is as long as what is added to its multiples: `row * stride + column`.
  const std::vector<Guard> guards = guards_in(sketch);
  const Phrase& body = sketch.text.body;
  for (const std::string& stride : strides) {
    std::string axis = sketch.axes.empty() ? add_axis(sketch, "cols") : sketch.axes.back();
    for (std::size_t i = 0; i < body.size(); ++i) {
      const Phrase index = body[i] == "[" ? phrase_until(body, i + 1) : Phrase();
      if (!contains(index, stride)) continue;
      for (const Product& product : products_in(sketch, index, guards)) {
        if (product.size() == 1 && contains(sketch.axes, product.front().substr(1)))
          axis = product.front().substr(1);
      }
    }
    sketch.scalars[stride] = axis;
  }
}

/// The other factors of the expression's first product with `block` in it.
std::optional<Product> beside(const Sketch& sketch, const Phrase& code, const std::string& block) {
  for (Product product : products_in(sketch, code)) {
    if (std::erase(product, block) > 0) return product;
  }
  return std::nullopt;
}

Sketch::Cover unguarded_cover(Sketch& sketch, const std::string& block) {
  const Phrase& body = sketch.text.body;
  Sketch::Cover cover;
  std::vector<std::string> inner;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (!is_among(body[i], "[ = +=")) continue;
    Product factors = beside(sketch, phrase_until(body, i + 1), block).value_or(Product());
    std::erase_if(factors, [&](const std::string& factor) {
      if (sketch.scalars.contains(factor)) inner.push_back(sketch.scalars.at(factor));
      return sketch.scalars.contains(factor);
    });
    if (cover.per_block.empty()) cover.per_block = factors;
  }
  const std::vector<Guard> guards = guards_in(sketch);
  const auto unused = filtered(sketch.axes, [&](const std::string& axis) {
    return !contains(inner, axis) && !contains(guards, axis, &Guard::axis) &&
           std::ranges::none_of(sketch.covers,
                                [&](const auto& each) { return each.second.axis == axis; });
  });
  if (!unused.empty()) {
    cover.axis = unused.front();
  } else if (sketch.axes.empty() || (cover.per_block.empty() && !inner.empty())) {
    cover.axis = add_axis(sketch, sketch.axes.empty() ? "n" : "rows");
    std::rotate(sketch.axes.begin(), sketch.axes.end() - 1, sketch.axes.end());
  } else {
    cover.axis = sketch.axes.front();
  }
  return cover;
}

}  // namespace

void guess_axes(Sketch& sketch) {
  find_scalars(sketch);
  for (const std::string block : {"blockIdx.x", "blockIdx.y", "blockIdx.z"}) {
    for (const Guard& guard : guards_in(sketch)) {
      const auto factors = beside(sketch, guard.left, block);
      if (factors && !parse_integer(guard.axis))
        sketch.covers.emplace(block, Sketch::Cover{guard.axis, *factors, true});
    }
  }
  // The outer ones first: what they multiply rules out more axes.
  for (const std::string block : {"blockIdx.z", "blockIdx.y", "blockIdx.x"}) {
    if (sketch.uses(block) && !sketch.covers.contains(block))
      sketch.covers.emplace(block, unguarded_cover(sketch, block));
  }
  if (sketch.axes.empty()) add_axis(sketch, "n");
}

}  // namespace vectune
