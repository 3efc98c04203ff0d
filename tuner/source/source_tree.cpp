#include "tuner/source/source_tree.hpp"

#include <fmt/format.h>

#include "tuner/source/source_files.hpp"

namespace vectune {
namespace {

using Path = std::filesystem::path;

constexpr std::size_t most_tree_bytes = std::size_t{64} << 20;

std::string place_of(const Path& path) {
  return "copies" + absolute(path).lexically_normal().string();
}

SourceTree linked_tree(const Path& main, const CompilerFlags& flags) {
  // gcc reads -imacros before the cuda_runtime.h that nvcc includes.
  SourceTree tree{.files = {{"flags.h", definitions_of(flags.macros)}},
                  .options = flags.nvcc_options};
  append(tree.options, {"-Xcompiler=-imacros,flags.h", "-I."});
  const auto link = [&](const Path& folder, bool is_users) {
    std::string name = fmt::format("folder{}", tree.links.size());
    tree.links[name] = is_users ? place_of(folder / ".") : absolute(folder).string();
    return name;
  };
  const auto include = [&](const Path& file) {
    tree.includes += fmt::format("#include \"{}/{}\"\n", link(absolute(file).parent_path(), true),
                                 one_line(file.filename().string()));
  };
  for (const Path& folder : flags.include_folders)
    tree.options.push_back("-I" + link(folder, !is_system_folder(folder)));
  for (const std::string& name : flags.pre_includes) {
    if (is_file(flags.base / name)) {
      include(flags.base / name);
    } else {
      tree.includes += fmt::format("#include <{}>\n", one_line(name));
    }
  }
  include(main);
  return tree;
}

/// The text, with each `#include` naming the file that `substitute` gives for its line and its
/// header, which comes with its quotes or brackets. One that gets nothing stays.
template <class Substitute>
std::string with_includes(const std::string& text, Substitute substitute) {
  std::string edited;
  const char* kept_from = text.data();
  for (const CodeToken& token : tokenize_code(text, "")) {
    if (token.part(0) != "include" || token.part(1).find_first_of("<\"") != 0) continue;
    const std::string_view header(token.part(1).begin(), token.text.end());
    const std::string file = substitute(token.line, header);
    if (file.empty()) continue;
    edited.append(kept_from, header.data()).append(fmt::format("<{}>", file));
    kept_from = header.data() + header.size();
  }
  return edited + kept_from;
}

Path path_of(std::string_view header) { return header.substr(1, header.size() - 2); }

/// The text, with each system header included through one that hides the macros from it.
std::string shielded(const std::string& text, const std::string& name, const Overrides& hidden,
                     const std::set<Path>& own_names, SourceTree& tree) {
  std::string before;
  std::string after;
  for (const std::string& macro : hidden) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  return with_includes(text, [&](int number, std::string_view header) -> std::string {
    if (own_names.contains(path_of(header).filename())) return {};
    const std::string line = fmt::format("#line {} \"{}\"\n#include {}\n", number, name, header);
    std::string shield = fmt::format("vectune_{}.h", fingerprint(line));
    tree.files[shield] = fmt::format("{}{}{}", before, line, after);
    return shield;
  });
}

/// The text, with its copy in place of each header that it names by an absolute path.
std::string redirected(const std::string& text, const std::vector<Path>& files) {
  return with_includes(text, [&](int, std::string_view header) {
    const Path path = path_of(header);
    return path.is_absolute() && contains(files, path) ? place_of(path) : "";
  });
}

/// The user's files that a `__has_include` of the text finds.
std::vector<Path> files_asked_for(const std::string& text, const Path& file,
                                  const CompilerFlags& flags) {
  std::vector<Path> folders = filtered(flags.include_folders, std::not_fn(is_system_folder));
  folders.push_back(file.parent_path());
  std::vector<Path> found;
  for (const CodeToken& token : tokenize_code(text, "")) {
    for (std::size_t i = 0; i + 3 < token.parts.size(); ++i) {
      if (token.part(i) != "__has_include" || token.part(i + 1) != "(") continue;
      const std::string_view rest(token.part(i + 2).begin() + 1, token.text.end());
      for (const Path& folder : folders) {
        const Path path = folder / rest.substr(0, rest.find_first_of(">\""));
        if (is_file(path)) found.push_back(path);
      }
    }
  }
  return found;
}

}  // namespace

SourceTree live_tree(const Path& main, const CompilerFlags& flags) {
  SourceTree tree = linked_tree(main, flags);
  tree.links["copies"] = "/";
  return tree;
}

Path users_file(const SourceTree& live, const std::string& path) {
  const std::size_t slash = path.find('/');
  const auto link = live.links.find(path.substr(0, slash));
  if (link == live.links.end() || !link->second.starts_with("copies")) return {};
  return Path(link->second.substr(link->second.find('/')) + path.substr(slash + 1))
      .lexically_normal();
}

SourceTree copied_tree(const Path& main, const std::vector<Path>& files, const CompilerFlags& flags,
                       const Overrides& overrides, const Overrides& hidden) {
  SourceTree tree = linked_tree(main, flags);
  std::set<Path> own_names;
  for (const Path& file : files) own_names.insert(file.filename());
  std::string all = join(tree.options, " ") + tree.includes + tree.files.at("flags.h");
  for (const Path& folder : flags.include_folders) all += source_name(folder, main) + '\n';
  for (const std::string& macro : hidden) all += macro + '\n';
  std::vector<Path> asked_for;
  for (const Path& file : files) {
    if (tree.files.contains(place_of(file))) continue;
    const std::string name = source_name(file, main);
    std::string text = redirected(overridden_text(read_source_text(file), overrides), files);
    append(asked_for, files_asked_for(text, file, flags));
    if (!hidden.empty()) text = shielded(text, name, hidden, own_names, tree);
    all += tree.files[place_of(file)] = fmt::format("#line 1 \"{}\"\n{}\n", name, text);
    tree.names.insert(name);
    if (all.size() > most_tree_bytes)
      throw bad_input(fmt::format("{} and its headers are over the limit of {} bytes",
                                  main.string(), most_tree_bytes));
  }
  for (const Path& file : asked_for) {
    if (tree.files.emplace(place_of(file), "#error this file was not copied\n").second)
      all += source_name(file, main);
  }
  tree.fingerprint = fingerprint(all);
  return tree;
}

std::string definitions_of(const std::vector<Macro>& macros) {
  std::string text;
  for (const Macro& macro : macros) {
    text += fmt::format("#undef {}\n#define {} {}\n", macro.identifier(), macro.name, macro.value);
  }
  return text;
}

}  // namespace vectune
