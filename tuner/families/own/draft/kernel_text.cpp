#include "tuner/families/own/draft/kernel_text.hpp"

#include <cctype>

#include "tuner/source/declarations.hpp"
#include "tuner/source/outline.hpp"
#include "tuner/source/source_files.hpp"
#include "tuner/source/source_tree.hpp"

namespace vectune {
namespace {

// Longer ones are tables of data, and would make reading a file quadratic.
constexpr std::size_t longest_phrase = 400;

/// With `dim3 name(x, y)` as `name = x, y`.
Definitions definitions_in(const Phrase& code, std::size_t end, bool keeps_first) {
  Definitions found;
  for (std::size_t i = 1; i + 1 < end; ++i) {
    if (!is_identifier(code[i]) || (keeps_first && found.contains(code[i]))) continue;
    if (code[i - 1] == "dim3" && is_among(code[i + 1], "( {")) {
      found[code[i]] = phrase_until(code, i + 2, ";");
    } else if (code[i + 1] == "=") {
      found[code[i]] = phrase_until(code, i + 2);
    }
  }
  return found;
}

KernelText::Launch launch_in(const CodeTokens& tokens, const std::string& name) {
  const Phrase code = phrase_of(tokens);
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != name) continue;
    const std::size_t open = i + phrase_until(code, i, "<< ;").size();
    if (token_at(code, open) != "<<" || token_at(code, open + 1) != "<") continue;
    const std::size_t close = open + 2 + phrase_until(code, open + 2, ">").size();
    return {
        .line = join(phrase_between(code, i, close), " ") + " >>>",
        .template_arguments = open == i + 1 ? std::vector<Phrase>() : items_from(code, i + 2, ">"),
        .shape = items_from(code, open + 2, ">"),
        .arguments = items_from(code, close + 4),
        .variables = definitions_in(code, i, false)};
  }
  return {};
}

/// Joins the tokens as people write them.
std::string tidied(std::string line) {
  for (const auto& [loose, tight] : std::initializer_list<std::pair<std::string, std::string>>{
           {" << < ", "<<<"}, {" >", ">"}, {" < ", "<"}, {" ,", ","}, {"( ", "("}, {" )", ")"}}) {
    for (std::size_t at; (at = line.find(loose)) != std::string::npos;)
      line.replace(at, loose.size(), tight);
  }
  return line;
}

}  // namespace

std::string token_at(const Phrase& code, std::size_t index) {
  return index < code.size() ? code[index] : "";
}

Phrase phrase_of(std::span<const CodeToken> tokens) {
  Phrase code;
  int cast_depth = -1;
  for (const CodeToken& token : tokens) {
    const std::string text(token.text);
    const std::size_t size = code.size();
    const std::string last = token_at(code, size - 1);
    if (token.is_directive()) continue;
    if (cast_depth >= 0 || is_among(text, "static_cast reinterpret_cast const_cast")) {
      cast_depth = std::max(cast_depth, 0) + int{text == "<"} - int{text == ">"};
      if (cast_depth == 0 && text == ">") cast_depth = -1;
    } else if (last == "." &&
               is_among(token_at(code, size - 2), "threadIdx blockIdx blockDim gridDim")) {
      code.pop_back();
      code.back() += '.' + text;
    } else if (text == "=" && is_among(last, "+ - * / | & ^")) {
      code.back() += text;
    } else if (text == ")" && token_at(code, size - 2) == "(" &&
               token_at(code, size - 3) != "sizeof" &&
               (is_among(last, "int long unsigned uint float double") || last.ends_with("_t"))) {
      code.resize(size - 2);
    } else {
      code.push_back(text);
    }
  }
  return code;
}

Phrase phrase_until(const Phrase& code, std::size_t begin, std::string_view stops) {
  Phrase phrase;
  int depth = 0;
  for (std::size_t i = begin; i < code.size() && phrase.size() < longest_phrase; ++i) {
    depth += int{is_among(code[i], "( [ {")} - int{is_among(code[i], ") ] }")};
    if (depth < 0 || (depth == 0 && is_among(code[i], stops))) break;
    phrase.push_back(code[i]);
  }
  return phrase;
}

std::vector<Phrase> items_from(const Phrase& code, std::size_t begin, std::string_view stop) {
  const Phrase all = phrase_until(code, begin, stop);
  std::vector<Phrase> items;
  for (std::size_t i = 0; i < all.size(); i += items.back().size() + 1)
    items.push_back(phrase_until(all, i, ","));
  return items;
}

bool has_word(const std::string& name, std::string_view lowercase_words) {
  std::string spaced;
  for (const char c : name) {
    if (std::isupper(c) != 0 && !spaced.empty() && std::islower(spaced.back()) != 0) spaced += '_';
    spaced += std::isalpha(c) != 0 ? c : '_';
  }
  return std::ranges::any_of(split(lowercase(spaced), '_'), [&](const std::string& word) {
    return !word.empty() && is_among(word, lowercase_words);
  });
}

KernelText read_kernel_text(const UserSource& source, const CompilerFlags& flags,
                            const std::string& name) {
  const std::string device_text = source.device_text + definitions_of(flags.macros);
  const CodeTokens tokens = tokenize_code(device_text, "");
  const Outline outline(tokens, {});
  const std::string last = bare_name(name);
  KernelText text;
  std::multimap<std::string_view, Names> uses;
  std::vector<std::string_view> to_follow;
  for (const Declaration& each : outline.declarations()) {
    const Phrase code = phrase_of(outline.tokens(each.begin, each.end));
    for (const std::string_view declared : each.names)
      uses.emplace(declared, outline.words(each.begin, each.end));
    if (each.kind == Declaration::Kind::variable)
      text.constants.merge(definitions_in(code, code.size(), true));
    if (!each.names.contains(last) || !name.starts_with(each.scope) ||
        outline.text(each.body) != "{" ||
        !outline.words(each.head, each.body).contains("__global__"))
      continue;
    if (each.head != each.begin) text.template_parameters = items_from(code, 2, ">");
    text.body = phrase_of(outline.tokens(each.body, each.end));
    const Names words = outline.words(each.begin, each.end);
    to_follow.assign(words.begin(), words.end());
  }
  while (!to_follow.empty()) {
    const std::string_view word = to_follow.back();
    to_follow.pop_back();
    if (!text.reached.emplace(word).second) continue;
    for (auto [use, end] = uses.equal_range(word); use != end; ++use)
      append(to_follow, use->second);
  }
  for (const CodeToken& token : tokens) {
    if (token.part(0) == "define" && token.parts.size() > 2 && !token.parts[2].lead.empty())
      text.constants[std::string(token.part(1))] = phrase_of(std::span(token.parts).subspan(2));
  }
  text.locals = definitions_in(text.body, text.body.size(), true);
  for (const std::filesystem::path& file : source.files) {
    if (text.launch.line.empty())
      text.launch = launch_in(tokenize_code(read_source_text(file), ""), last);
  }
  text.launch.line = tidied(text.launch.line);
  return text;
}

}  // namespace vectune
