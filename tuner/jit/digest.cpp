#include "tuner/jit/digest.hpp"

#include <map>
#include <utility>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

using PtxWords = std::vector<std::string_view>;

bool is_name_letter(char c) { return is_word_letter(c) || c == '$' || c == '%'; }

/// Names, directives and signs, without comments, places in the source, or linkage.
PtxWords words_of_ptx(std::string_view ptx) {
  PtxWords words;
  for (std::size_t at = 0; at < ptx.size();) {
    std::size_t end = at + 1;
    if (is_name_letter(ptx[at]) || ptx[at] == '.') {
      while (end < ptx.size() && is_name_letter(ptx[end])) ++end;
    }
    const std::string_view word = ptx.substr(at, end - at);
    if (ptx.substr(at).starts_with("//") ||
        is_among(word, ".loc .file .version .target .address_size")) {
      end = ptx.find('\n', at);
    } else if (static_cast<unsigned char>(ptx[at]) > ' ' && !is_among(word, ".visible .weak")) {
      words.push_back(word);
    }
    at = end;
  }
  return words;
}

/// The functions and variables of a module, by name.
struct PtxModule {
  explicit PtxModule(std::string_view ptx) {
    PtxWords statement;
    std::string_view name;
    int depth = 0;
    for (const std::string_view word : words_of_ptx(ptx)) {
      statement.push_back(word);
      depth += int{word == "{" || word == "("} - int{word == "}" || word == ")"};
      if (depth > 0 && word == ";") hoist_shared(statement);
      if (depth > 0) continue;
      if (name.empty() && is_name_letter(word[0]) && !parse_integer(word)) name = word;
      if (word != ";" && word != "}") continue;
      if (statement.front() == ".entry") kernels.emplace_back(name);
      // A function's definition follows its declaration.
      symbols[std::exchange(name, {})] = std::exchange(statement, {});
    }
  }

  /// A shared variable is declared inside a kernel only if no other kernel of the module uses it.
  void hoist_shared(PtxWords& body) {
    const auto ends_one = [](std::string_view word) { return word == ";" || word == "{"; };
    const auto last = std::find_if(body.rbegin() + 1, body.rend(), ends_one).base();
    const auto name = std::find_if(last, body.end(),
                                   [](std::string_view word) { return word.starts_with("_Z"); });
    if (*last != ".shared" || name == body.end()) return;
    symbols[*name] = {last, body.end()};
    body.erase(last, body.end());
  }

  std::string digest(std::string_view entry) const {
    std::map<std::string_view, std::size_t> numbers = {{entry, 0}};
    PtxWords reached = {entry};
    std::string text;
    for (std::size_t i = 0; i < reached.size() && symbols.contains(reached[i]); ++i) {
      for (const std::string_view word : symbols.at(reached[i])) {
        const auto symbol = symbols.find(word);
        const bool is_symbol = symbol != symbols.end();
        const bool is_drivers =
            is_symbol && symbol->second.front() == ".extern" && symbol->second[1] == ".func";
        const bool is_local = word[0] == '_' || word[0] == '$' ||
                              word.find("_param_") != std::string_view::npos ||
                              word.starts_with("prototype_");
        if (is_drivers || !(is_symbol || is_local)) {
          text.append(word).push_back(' ');
          continue;
        }
        const auto [place, is_new] = numbers.try_emplace(word, numbers.size());
        if (is_new && is_symbol) reached.push_back(word);
        text.append("#").append(std::to_string(place->second)).push_back(' ');
      }
    }
    return fingerprint(text);
  }

  std::map<std::string_view, PtxWords> symbols;
  std::vector<std::string> kernels;
};

}  // namespace

std::vector<std::string> code_digests(std::string_view ptx,
                                      const std::vector<std::string>& entries) {
  const PtxModule module(ptx);
  return mapped(entries.empty() ? module.kernels : entries,
                [&](const std::string& entry) { return module.digest(entry); });
}

}  // namespace vectune
