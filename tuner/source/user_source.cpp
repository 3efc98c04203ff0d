#include "tuner/source/user_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/core/text.hpp"
#include "tuner/source/expansion.hpp"
#include "tuner/source/host_code.hpp"
#include "tuner/source/kernels.hpp"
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
      const bool has_parameters =
          token.part(0) == "define" && token.part(2) == "(" && token.parts[2].lead.empty();
      text += fmt::format("{}{}\n", has_parameters ? "#(" : "#", canonical_text(token.parts));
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

std::string definitions_of(const std::vector<Macro>& macros) {
  std::string text;
  for (const Macro& macro : macros) {
    text += fmt::format("#undef {}\n#define {} {}\n", macro.name.substr(0, macro.name.find('(')),
                        macro.name, macro.value);
  }
  return text;
}

}  // namespace

UserSource load_source(const std::filesystem::path& file, const CompilerFlags& flags) {
  const ExpandedFile expanded = expand_includes(file, flags);
  const std::string definitions = definitions_of(flags.macros);
  const CodeTokens predefined = tokenize_code(definitions, "flags");
  const Outline outline(expanded.tokens, predefined);
  const DeviceCode device = without_host_code(expanded.tokens, outline);

  UserSource source = {.device_text = text_of(device.tokens),
                       .kernels = kernels_in(outline),
                       .files = expanded.files};
  Names tested;
  for (const CodeToken& token : device.tokens) {
    if (token.opens_conditional() || token.starts_next_branch())
      tested.merge(words_in({&token, 1}));
    if (token.part(0) != "define") continue;
    source.macros.emplace(token.part(1));
    if (!tested.contains(token.part(1))) source.fixed_macros.emplace(token.part(1));
  }
  Names names = words_in(device.tokens);
  for (const std::string_view name : names) source.identifiers.emplace(name);

  names.merge(words_in(predefined));
  std::erase_if(names, [&](std::string_view name) {
    return device.declared.contains(name) || source.macros.contains(std::string(name));
  });
  source.includes = prelude(expanded.system_headers, names, std_names_in(device.tokens));
  source.fingerprint = fingerprint(canonical_text(device.tokens));
  return source;
}

CompileUnit compile_unit(const UserSource& source, const CompilerFlags& flags,
                         const std::vector<Macro>& macros,
                         const std::vector<std::string>& kernels) {
  // A config may name a type, such as __half, that the file does not.
  std::string named = join(kernels, " ");
  for (const Macro& macro : macros) named += ' ' + macro.value;
  Names names = words_in(tokenize_code(named, "config"));
  std::erase_if(
      names, [&](std::string_view name) { return source.identifiers.contains(std::string(name)); });
  return {.source = definitions_of(flags.macros) + source.includes + prelude({}, names, {}) +
                    definitions_of(macros) + source.device_text,
          .options = flags.options,
          .kernels = kernels,
          .is_users = true};
}

}  // namespace vectune
