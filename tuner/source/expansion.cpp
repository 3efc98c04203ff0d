#include "tuner/source/expansion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tuner/core/text.hpp"
#include "tuner/source/system_headers.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;

/// The index of the directive that ends the branch which starts at `start`.
std::size_t branch_end(const CodeTokens& tokens, std::size_t start) {
  int depth = 0;
  for (std::size_t i = start + 1; i < tokens.size(); ++i) {
    if (depth == 0 && (tokens[i].starts_next_branch() || tokens[i].closes_conditional())) return i;
    depth += int{tokens[i].opens_conditional()} - int{tokens[i].closes_conditional()};
  }
  throw error_at(tokens[start], "this conditional has no #endif");
}

bool has_include_guard(const CodeTokens& tokens) {
  return tokens.size() > 2 && tokens[0].opens_conditional() && tokens[1].part(0) == "define" &&
         words_in(std::span(tokens).first(1)).contains(tokens[1].part(1)) &&
         (tokens[0].part(0) == "ifndef" || tokens[0].part(1) == "!") &&
         branch_end(tokens, 0) == tokens.size() - 1;
}

bool is_pragma_once(const CodeToken& token) {
  return token.part(0) == "pragma" && token.part(1) == "once";
}

class Expander {
 public:
  Expander(const fs::path& file, const CompilerFlags& flags, const Overrides& overrides)
      : main_(file), overrides_(overrides), folders_(flags.include_folders) {
    std::erase_if(folders_, is_system_folder);
    for (const std::string& name : flags.pre_includes) {
      if (!add_header(name, &flags.base)) {
        throw bad_input(fmt::format("cannot find {}, which -include names", quote(name)));
      }
    }
    add_file(file);
  }

  ExpandedFile take() { return std::move(result_); }

 private:
  /// The branches of conditionals that hold a place, outermost first, each by a number of its own.
  using Branches = std::vector<int>;

  std::string_view own(std::string text) { return result_.texts.emplace_back(std::move(text)); }

  void add_directive(std::string text, const CodeToken& place) {
    result_.tokens.push_back(tokenize_code(own(std::move(text)), place.file).front());
    result_.tokens.back().line = place.line;
  }

  /// Whether a guarded header has been written out at a place that is compiled whenever this is.
  bool is_in_effect(const fs::path& identity) {
    return std::ranges::any_of(guarded_[identity], [&](const Branches& place) {
      return std::ranges::mismatch(place, branches_).in1 == place.end();
    });
  }

  void add_file(const fs::path& file) {
    std::error_code ignored;
    const fs::path identity = fs::weakly_canonical(file, ignored);
    if (is_in_effect(identity) || std::ranges::count(open_files_, identity) > 0) return;
    const std::string_view text = own(overridden_text(read_source_text(file), overrides_));
    bytes_ += text.size();
    result_.files.push_back(file);
    if (bytes_ > ExpandedFile::max_bytes || result_.files.size() > ExpandedFile::max_files ||
        open_files_.size() > ExpandedFile::max_depth) {
      throw bad_input(
          fmt::format("{} takes the source over its limit of {} bytes in {} files, nested {} deep. "
                      "Move the kernel to a smaller file",
                      file.string(), ExpandedFile::max_bytes, ExpandedFile::max_files,
                      ExpandedFile::max_depth));
    }
    const CodeTokens tokens = tokenize_code(text, own(source_name(file, main_)));

    const bool is_once = std::ranges::any_of(tokens, is_pragma_once);
    const bool has_guard = has_include_guard(tokens);
    if (is_once || has_guard) guarded_[identity].push_back(branches_);
    // Under a conditional it may be written out again, and `#pragma once` would not part the two.
    const bool needs_guard = is_once && (!branches_.empty() || guarded_[identity].size() > 1);
    if (needs_guard) {
      const std::size_t number =
          guard_numbers_.emplace(identity, guard_numbers_.size()).first->second;
      add_directive(fmt::format("#ifndef VECTUNE_ONCE_{}", number), tokens.front());
      add_directive(fmt::format("#define VECTUNE_ONCE_{}", number), tokens.front());
    }
    open_files_.push_back(identity);
    add_tokens(tokens, file.parent_path(), has_guard);
    open_files_.pop_back();
    if (needs_guard) add_directive("#endif", tokens.back());
  }

  void add_tokens(const CodeTokens& tokens, const fs::path& folder, bool has_guard) {
    std::vector<const CodeToken*> open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const CodeToken& token = tokens[i];
      if (token.part(0) == "include") {
        add_include(token, folder);
      } else if (!is_pragma_once(token) && token.part(0) != "line") {
        result_.tokens.push_back(token);
      }
      if (has_guard && (i == 0 || i == tokens.size() - 1)) continue;
      if (token.starts_next_branch() || token.closes_conditional()) {
        if (open.empty()) throw error_at(token, fmt::format("this #{} has no #if", token.part(0)));
        open.pop_back();
        branches_.pop_back();
      }
      if (token.opens_conditional() || token.starts_next_branch()) {
        open.push_back(&token);
        branches_.push_back(++branch_count_);
        if (token.parts.size() == 2 && token.part(1) == "0") i = branch_end(tokens, i) - 1;
      }
    }
    if (!open.empty()) throw error_at(*open.back(), "this conditional has no #endif");
  }

  void add_include(const CodeToken& token, const fs::path& folder) {
    const bool is_quoted = token.part(1).starts_with('"');
    if (!(is_quoted || token.part(1).starts_with('<')) ||
        !token.text.ends_with(is_quoted ? '"' : '>') || token.part(1) == "\"") {
      throw error_at(token,
                     is_identifier(token.part(1))
                         ? "only nvcc can read an #include that names its file through a macro"
                         : "an #include must name its file in quotes or <>");
    }
    const std::string name(token.part(1).begin() + 1, token.text.end() - 1);
    if (add_header(name, is_quoted ? &folder : nullptr)) return;
    const std::string message =
        fmt::format("cannot find \"{}\": name its folder with -I in the flags", one_line(name));
    if (branches_.empty()) throw error_at(token, message);
    add_directive("#error " + message, token);
  }

  /// `first_folder` is null for a name in <>, which is taken for the system's if it is not found.
  bool add_header(const std::string& name, const fs::path* first_folder) {
    std::vector<fs::path> folders = folders_;
    if (first_folder != nullptr) folders.insert(folders.begin(), *first_folder);
    for (const fs::path& folder : folders) {
      if (!is_file(folder / name)) continue;
      add_file(folder / name);
      return true;
    }
    if (first_folder != nullptr && !is_system_header(name)) return false;
    result_.system_headers.push_back(name);
    return true;
  }

  fs::path main_;
  const Overrides& overrides_;
  std::vector<fs::path> folders_;
  ExpandedFile result_;
  std::size_t bytes_ = 0;
  std::vector<fs::path> open_files_;
  Branches branches_;
  int branch_count_ = 0;
  std::map<fs::path, std::vector<Branches>> guarded_;
  std::map<fs::path, std::size_t> guard_numbers_;
};

}  // namespace

ExpandedFile expand_includes(const fs::path& file, const CompilerFlags& flags,
                             const Overrides& overrides) {
  if (file.empty()) throw bad_input("the source's name is empty: name a .cu file");
  return Expander(file, flags, overrides).take();
}

}  // namespace vectune
