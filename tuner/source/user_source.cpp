#include "tuner/source/user_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/text.hpp"
#include "tuner/source/expansion.hpp"
#include "tuner/source/host_code.hpp"
#include "tuner/source/kernels.hpp"
#include "tuner/source/source_tree.hpp"
#include "tuner/source/system_headers.hpp"

namespace vectune {
namespace {

int line_ends(std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); }

/// The tokens with their comments and layout, each on the line that it had.
std::string text_of(const CodeTokens& tokens) {
  std::string text;
  const CodeToken* previous = nullptr;
  // The compiler does not read a #line in a branch that it skips, so one must follow the branch.
  std::vector<bool> holds_jump;
  bool must_jump = false;
  for (const CodeToken& token : tokens) {
    std::string_view lead = token.lead;
    if (previous == nullptr || previous->text.end() != lead.begin() || must_jump) {
      // Its first line is the rest of a line that is gone, unless it starts a file.
      const std::size_t first_end = lead.find('\n');
      if (token.line - line_ends(lead) > 1 && first_end < lead.find("/*") &&
          first_end < lead.find('\\')) {
        lead.remove_prefix(first_end + 1);
      }
      while (lead.starts_with('\n')) lead.remove_prefix(1);
      text += fmt::format("{}#line {} \"{}\"\n", text.empty() ? "" : "\n",
                          token.line - line_ends(lead), token.file);
      std::fill(holds_jump.begin(), holds_jump.end(), true);
    }
    text.append(lead).append(token.text);
    previous = &token;
    must_jump = (token.starts_next_branch() || token.closes_conditional()) && holds_jump.back();
    if (token.opens_conditional()) holds_jump.push_back(false);
    if (token.closes_conditional()) holds_jump.pop_back();
  }
  return text + '\n';
}

/// The tokens with no comments, in one layout.
std::string canonical_text(const CodeTokens& tokens) {
  std::string text;
  for (const CodeToken& token : tokens) {
    if (token.is_directive()) {
      text += fmt::format("{}{}\n", token.defines_macro_with_parameters() ? "#(" : "#",
                          canonical_text(token.parts));
    } else {
      text.append(token.text).append(" ");
    }
  }
  return text;
}

Names std_names_in(const CodeTokens& tokens) {
  Names names;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    names.merge(std_names_in(tokens[i].parts));
    if (i >= 2 && tokens[i - 2].text == "std" && tokens[i - 1].text == "::" &&
        (i < 4 || tokens[i - 4].text != "cuda")) {
      names.insert(tokens[i].text);
    }
  }
  return names;
}

void note_names(UserSource& source, const CodeTokens& tokens) {
  for (const CodeToken& token : tokens) {
    if (token.part(0) == "define") source.macros.emplace(token.part(1));
    if (token.part(0) != "pragma" || token.part(1) != "unroll") continue;
    for (const std::string_view name : words_in(std::span(token.parts).subspan(2)))
      source.unroll_counts.emplace(name);
  }
  for (const std::string_view name : words_in(tokens)) source.identifiers.emplace(name);
}

UserSource read_device_code(const ExpandedFile& expanded, const CodeTokens& predefined) {
  const Outline outline(expanded.tokens, predefined);
  const DeviceCode device = without_host_code(expanded.tokens, outline);
  UserSource source = {.files = expanded.files,
                       .fingerprint = fingerprint(
                           canonical_text(without_plain_host_functions(expanded.tokens, outline))),
                       .device_text = text_of(device.tokens),
                       .kernels = kernels_in(outline)};
  note_names(source, device.tokens);
  Names names = words_in(device.tokens);
  names.merge(words_in(predefined));
  std::erase_if(names, [&](std::string_view name) {
    return device.declared.contains(name) || source.macros.contains(std::string(name));
  });
  source.includes = prelude(expanded.system_headers, names, std_names_in(device.tokens));
  return source;
}

UserSource read_whole(const std::vector<std::filesystem::path>& files,
                      const CodeTokens& predefined) {
  UserSource source{.files = files};
  std::string canonical;
  for (const std::filesystem::path& file : files) {
    const std::string text = read_source_text(file);
    const CodeTokens tokens = tokenize_code(text, "");
    source.device_text += text + '\n';
    canonical += canonical_text(tokens);
    note_names(source, tokens);
    try {
      append(source.kernels, kernels_in(Outline(tokens, predefined)));
    } catch (const Error&) {
      // Macros hide its brackets. A job can still name its kernels.
    }
  }
  source.fingerprint = fingerprint(canonical);
  return source;
}

}  // namespace

UserSource load_source(const std::filesystem::path& file, const CompilerFlags& flags,
                       const FileLister& list_files, const Overrides& overrides) {
  const std::string definitions = definitions_of(flags.macros);
  const CodeTokens predefined = tokenize_code(definitions, "flags");
  UserSource source;
  try {
    source = read_device_code(expand_includes(file, flags, overrides), predefined);
  } catch (const MacroChainError&) {
    throw;
  } catch (const Error& error) {
    if (!list_files || file.empty()) throw;
    read_source_text(file);  // No compiler helps with a file that is missing, huge or no text.
    const std::vector<std::filesystem::path> files = list_files(file, flags);
    if (files.empty()) throw;
    source = read_whole(files, predefined);
    source.objection = error.what();
  }
  source.path = file;
  return source;
}

}  // namespace vectune
