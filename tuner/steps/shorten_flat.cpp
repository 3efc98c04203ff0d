#include <fmt/format.h>

#include <algorithm>

#include "tuner/steps/passages.hpp"
#include "tuner/steps/shorten.hpp"

namespace vectune {
namespace {

/// The PTX of one load of `words` words into `w`, from `from`.
std::string load_statement(const std::string& hint, int words, const std::string& w,
                           const std::string& from, const std::string& indent) {
  std::vector<std::string> places;
  std::vector<std::string> outputs;
  for (int i = 0; i < words; ++i) {
    places.push_back(fmt::format("%{}", i));
    outputs.push_back(fmt::format("\"=r\"({}[{}])", w, i));
  }
  const std::string access =
      words == 1 ? ".b32 %0" : fmt::format(".v{}.b32 {{{}}}", words, join(places, ", "));
  const auto start = [&](std::string_view suffix) {
    return fmt::format("{}asm volatile(\"ld.global{}{}, [%{}];\"\n", indent, suffix, access, words);
  };
  const std::string text = hint == "na256"
                               ? fmt::format("#if __CUDA_ARCH__ >= 800\n{}#else\n{}#endif\n",
                                             start(".L1::no_allocate.L2::256B"), start(""))
                           : hint == "na"     ? start(".L1::no_allocate")
                           : hint == "normal" ? start("")
                                              : start('.' + hint);
  return fmt::format("{}{}    : {} : \"l\"({}) : \"memory\");\n", text, indent, join(outputs, ", "),
                     from);
}

/// Two inputs' loads are shorter written out than chosen by a function.
void shorten_loads(Passages& text, const Step& step) {
  if (step.vec_bytes > 16 || !text.has("inputs = 2,")) return;
  const Lines lines = text.lines();
  const auto call = std::ranges::find_if(
      lines, [](const std::string& line) { return trim(line).starts_with("load_vector<load1>("); });
  if (call == lines.end() || !call->ends_with("(const V*)v.in[0] + at);")) return;
  const std::string first = hint_of(step.loads[0]);
  const std::string second = hint_of(step.loads[1]);
  const std::string indent(indent_of(*call), ' ');
  const int words = step.vec_bytes / 4;
  const char* x = step.unroll == 1 ? "x" : "x[i]";
  const char* note = "// The clobbers keep loads ahead of stores.";
  text.replace(
      call[0] + '\n' + call[1] + '\n',
      first == second
          ? fmt::format("{0}for (int k = 0; k < inputs; ++k) {{\n"
                        "{0}  const V* from = (const V*)v.in[k] + at;\n"
                        "{0}  unsigned* w = {1}[k].word;  {2}\n{3}{0}}}\n",
                        indent, x, note, load_statement(first, words, "w", "from", indent + "  "))
          : fmt::format("{0}const V* from[] = {{(const V*)v.in[0] + at, (const V*)v.in[1] + at}};\n"
                        "{0}unsigned *p = {1}[0].word, *q = {1}[1].word;  {2}\n{3}{4}",
                        indent, x, note, load_statement(first, words, "p", "from[0]", indent),
                        load_statement(second, words, "q", "from[1]", indent)));
  text.replace(fmt::format(", load1 = {}, load2 = {}", first, second), "");
}

/// The function that an op applies to two inputs, if that is all that it does. Else empty.
std::string binary_function(const Passages& text) {
  const std::string head = "for (size_t i = 0; i < sizeof(V) / 4; ++i) y[0].word[i] = ";
  for (const char* name : {"add", "sub", "mul"}) {
    if (text.has(head + name + "(x[0].word[i], x[1].word[i]);\n}\n") &&
        text.has("inputs = 2, outputs = 1;"))
      return name;
  }
  return {};
}

/// With one such function, vectors need no `combine`.
void shorten_vectors(Passages& text, const std::string& function) {
  Lines lines = text.lines();
  const auto loop = std::ranges::find_if(lines, [](const std::string& line) {
    return trim(line) == "for (int k = 0; k < outputs; ++k) {";
  });
  if (loop == lines.end() || !trim(loop[-1]).starts_with("combine(v, ") ||
      !trim(loop[3]).starts_with("asm"))
    return;
  const std::string indent(indent_of(*loop), ' ');
  const auto end = std::find(loop, lines.end(), indent + '}');
  Lines store = {indent + "unsigned w[vec_bytes / 4];",
                 fmt::format("{0}for (int k = 0; k < vec_bytes / 4; ++k) "
                             "w[k] = {1}({2}[0].word[k], {2}[1].word[k]);",
                             indent, function, split(loop[-1], ',')[1]),
                 indent + "auto* to = (Vector<vec_bytes>*)v.out[0] + at;"};
  for (auto line = loop + 3; line != end; ++line) store.push_back(line->substr(2));
  lines.insert(lines.erase(loop - 1, end + 1), store.begin(), store.end());
  text = Passages(lines);
  text.replace("[inputs], y[outputs];\n", "[inputs];\n");
}

/// Nor do single elements need `do_element`.
void shorten_elements(Passages& text, const std::string& function) {
  const auto element = [&](std::string_view i) {
    return fmt::format("v.out[0][{0}] = {1}(v.in[0][{0}], v.in[1][{0}]);", i, function);
  };
  text.replace(
      "if (const size_t ragged = count * per_vector + threadIdx.x; ragged < v.n) "
      "do_element(v, ragged);",
      "const size_t last = count * per_vector + threadIdx.x;  // An element in no vector.\n"
      "  if (last < v.n) " +
          element("last"));
  text.replace(") do_element(v, i);", ")\n    " + element("i"));
}

/// A striding kernel's loop over the tiles follows its lambda, and needs no function of its own.
void shorten_tile_loop(Passages& text) {
  const std::string first = text.passage(" first_tile(", "\n}\n");
  if (const Lines lines = lines_of(first); lines.size() == 3) {
    text.replace("start = first_tile(count);",
                 "start = " + lines[1].substr(std::string_view("  return ").size()));
  }
  const Lines loop = lines_of(text.passage(" void for_each_tile(", "\n}\n"));
  if (loop.empty()) return;
  text.replace("  for_each_tile(v, [&](", "  const auto work = [&](");
  text.replace("\n  });\n}\n", "\n  };\n" + join({loop.begin() + 1, loop.end()}, "\n") + '\n');
}

}  // namespace

void shorten_flat(Lines& lines, const Step& step, const Words& roots) {
  Passages text(lines);
  if (step.function == "plain") shorten_loads(text, step);
  shorten_tile_loop(text);
  if (const std::string function = binary_function(text); !function.empty()) {
    shorten_elements(text, function);
    text = Passages(pruned(text.lines(), roots));
    shorten_vectors(text, function);
  }
  lines = text.lines();
}

}  // namespace vectune
