#include "tuner/op/templates.hpp"

#include <cctype>
#include <set>
#include <span>
#include <sstream>

#include "tuner/core/embedded.hpp"
#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"

namespace vectune {

namespace {

constexpr std::size_t largest_template = 1 << 20;

void include(const std::map<std::string, std::string>& files, const std::string& name,
             std::set<std::string>& done, std::string& out) {
  if (!done.insert(name).second) return;
  const auto file = files.find(name);
  if (file == files.end()) throw bad_input("a template includes the unknown file " + quote(name));
  std::istringstream lines(file->second);
  std::string own;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("#include \"")) {
      include(files, split(line, '"')[1], done, out);
    } else if (!line.starts_with("#pragma once") && !line.starts_with("// clang-format")) {
      own += line + '\n';
    }
  }
  out += std::string(trim(own)) + "\n\n";
}

}  // namespace

Templates::Templates() {
  for (const EmbeddedFile& file : template_files()) files_.emplace(file.name, file.bytes);
}

Templates::Templates(const std::filesystem::path& folder) : Templates() {
  bool found = false;
  for (auto& [name, text] : files_) {
    if (!std::filesystem::exists(folder / name)) continue;
    text = read_file(folder / name, largest_template);
    found = true;
  }
  if (!found) {
    throw bad_input(
        folder.string() +
        " holds no template: copy files from the folders of templates/ straight into it");
  }
}

std::string Templates::amalgamate(const std::vector<std::string>& names) const {
  std::set<std::string> done;
  std::string out;
  for (const std::string& name : names) include(files_, name, done, out);
  return out;
}

std::string code_fingerprint(std::string_view source) {
  std::string code;
  for (const std::string& line : split(source, '\n')) {
    bool quoted = false;
    for (std::size_t i = 0; i < line.size() && (quoted || line.compare(i, 2, "//") != 0); ++i) {
      quoted ^= line[i] == '"';
      if (quoted || std::isspace(static_cast<unsigned char>(line[i])) == 0) code += line[i];
    }
  }
  return fingerprint(code);
}

}  // namespace vectune
