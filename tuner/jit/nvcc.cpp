#include "tuner/jit/nvcc.hpp"

#include <fmt/format.h>

#include <fstream>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"
#include "tuner/process/tools.hpp"

namespace vectune {
namespace {

constexpr std::size_t largest_result = std::size_t{1} << 30;

NvccFacts ask_nvcc() {
  const std::optional<ToolOutput> version = run_tool("nvcc", {"--version"});
  const std::size_t at = version ? version->text.find("release ") : std::string::npos;
  if (at == std::string::npos) return {};
  const std::vector<std::string> parts = split(version->text.substr(at + 8), '.');
  NvccFacts facts{
      100 * std::atoi(parts.front().c_str()) + std::atoi(parts[parts.size() > 1 ? 1 : 0].c_str()),
      version->text};
  for (const char* name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    if (const char* value = std::getenv(name))
      facts.identity += fmt::format("{}={}\n", name, value);
  }
  for (const std::string& line : split(run_tool("nvcc", {"--list-gpu-code"})->text, '\n')) {
    if (line.starts_with("sm_")) facts.architectures.push_back(std::atoi(line.c_str() + 3));
  }
  return facts;
}

/// The tree on disk, for as long as this lives.
class Workplace {
 public:
  Workplace(const SourceTree& tree, std::filesystem::path folder)
      : tree_(tree), folder_(std::move(folder)) {
    for (const auto& [path, text] : tree.files) write(path, text);
    std::error_code ignored;  // nvcc names what it then misses.
    for (const auto& [name, target] : tree.links)
      std::filesystem::create_directory_symlink(target, folder_ / name, ignored);
  }
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;
  ~Workplace() {
    std::error_code ignored;
    remove_all(folder_, ignored);
  }

  ToolOutput run(const std::string& source, const std::string& target,
                 const std::vector<std::string>& options, std::vector<std::string> words) const {
    write("vectune.cu", source);
    // The last two only let more programs compile.
    append(words, {"vectune.cu", "--gpu-architecture=" + target, "-Wno-deprecated-gpu-targets",
                   "--expt-relaxed-constexpr", "--extended-lambda"});
    append(words, options);
    append(words, tree_.options);
    return run_tool("nvcc", words, folder_).value_or(ToolOutput{.errors = "nvcc has gone"});
  }

  std::string read(const char* name) const { return read_file(folder_ / name, largest_result); }

 private:
  void write(const std::string& path, const std::string& text) const {
    std::error_code ignored;
    create_directories((folder_ / path).parent_path(), ignored);
    if (!(std::ofstream(folder_ / path) << text << std::flush))
      throw run_failed("cannot write in " + folder_.string() + ". Make room there, or set TMPDIR");
  }

  const SourceTree& tree_;
  std::filesystem::path folder_;
};

/// From "vectune_name0 = symbol;" or "vectune_name0 = generic(symbol);".
std::string lowered_name(const std::string& ptx, std::size_t index) {
  const std::string start = fmt::format(" vectune_name{} = ", index);
  const std::size_t at = ptx.find(start);
  if (at == std::string::npos) return "";
  const std::size_t end = ptx.find_first_of(");", at);
  const std::size_t begin = ptx.find_last_of(" (", end) + 1;
  return ptx.substr(begin, end - begin);
}

}  // namespace

const NvccFacts& nvcc_facts() {
  static const NvccFacts facts = ask_nvcc();
  return facts;
}

Compilation compile_with_nvcc(const SourceTree& tree, const std::string& source,
                              const std::string& target, const CompileSettings& settings,
                              const std::filesystem::path& folder) {
  // A pointer to each instantiates it, and shows in the PTX what it is called there.
  std::string pointers = fmt::format("\n#line 1 \"{}\"\n", name_map_file);
  for (std::size_t i = 0; i < settings.names.size(); ++i)
    pointers += fmt::format("__device__ const void* vectune_name{} = (const void*)&{};\n", i,
                            settings.names[i]);
  const Workplace place(tree, folder);
  const ToolOutput output =
      place.run(source + pointers, target, settings.options, {"--cubin", "--keep"});
  Compilation result{.log = output.errors + output.text};
  if (!output.succeeded) return result;
  result.cubin = place.read("vectune.cubin");
  result.ptx = place.read("vectune.ptx");
  while (result.entries.size() < settings.names.size())
    result.entries.push_back(lowered_name(result.ptx, result.entries.size()));
  return result;
}

Compilation list_with_nvcc(const SourceTree& tree, const std::string& target,
                           const CompileSettings& settings, const std::filesystem::path& folder) {
  const ToolOutput output =
      Workplace(tree, folder).run(tree.includes, target, settings.options, {"--preprocess"});
  Compilation result{.log = output.errors};
  // Even after an #error, which a config's macros may avoid, the lines `# 1 "path" 1` are all
  // there.
  for (const std::string& line : split(output.text, '\n')) {
    if (line.starts_with("# 1 \"") && line.ends_with("\" 1"))
      add_once(result.entries, line.substr(5, line.size() - 8));
  }
  if (output.errors.find("fatal error") != std::string::npos) result.entries.clear();
  return result;
}

}  // namespace vectune
