#include "tuner/source/compiler_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "tuner/core/text.hpp"
#include "tuner/source/shell_words.hpp"
#include "tuner/source/tokens.hpp"

namespace vectune {
namespace {

struct Flag {
  std::string_view name;  ///< The long one, which NVRTC shares if it has the flag.
  std::string_view short_name;
  std::string_view values;  ///< Empty if it takes none, and "*" if it takes any.
};

constexpr std::array<Flag, 24> device_flags = {
    {{"define-macro", "D", "*"},
     {"undefine-macro", "U", "*"},
     {"include-path", "I", "*"},
     {"system-include", "isystem", "*"},
     {"pre-include", "include", "*"},
     {"gpu-architecture", "arch", "*"},
     {"gpu-code", "code", "*"},
     {"generate-code", "gencode", "*"},
     {"std", "std", "c++03 c++11 c++14 c++17 c++20"},
     {"device-debug", "G", ""},
     {"generate-line-info", "lineinfo", ""},
     {"dopt", "dopt", "on"},
     {"Ofast-compile", "Ofc", "0 min mid max"},
     {"ptxas-options", "Xptxas", "*"},
     {"maxrregcount", "maxrregcount", "*"},
     {"use_fast_math", "use_fast_math", ""},
     {"ftz", "ftz", "true false"},
     {"prec-div", "prec-div", "true false"},
     {"prec-sqrt", "prec-sqrt", "true false"},
     {"fmad", "fmad", "true false"},
     {"extra-device-vectorization", "extra-device-vectorization", ""},
     {"restrict", "restrict", ""},
     {"jump-table-density", "jtd", "*"},
     {"device-stack-protector", "device-stack-protector", "true false"}}};

// Flags for the host, the linker, the build and the diagnostics, and those that are always on.
// Separate compilation is among them: a kernel is timed as a whole program.
constexpr std::string_view dropped_switches =
    "cuda cubin fatbin ptx preprocess E generate-dependencies M generate-nonsystem-dependencies MM "
    "generate-dependencies-with-compile MD generate-nonsystem-dependencies-with-compile MMD "
    "generate-dependency-targets MP compile c device-c dc device-w dw device-link dlink link lib "
    "run objdir-as-tempdir objtemp allow-unsupported-compiler use-local-env force-cl-env-setup "
    "profile pg debug g dlink-time-opt dlto lto gen-opt-lto ltoir no-exceptions noeh shared "
    "no-host-device-initializer-list nohdinitlist no-host-device-move-forward nohdmoveforward "
    "expt-relaxed-constexpr extended-lambda expt-extended-lambda m64 "
    "forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts "
    "dont-use-profile noprof dryrun verbose v keep save-temps clean-targets clean no-align-double "
    "no-device-link nodlink disable-warnings w keep-device-functions source-in-ptx src-in-ptx "
    "resource-usage res-usage extensible-whole-program ewp no-compress display-error-number err-no "
    "no-display-error-number no-err-no augment-host-linker-script aug-hls relocatable-link r "
    "relocatable-ptx reloc-ptx jobserver pthread rdynamic pedantic "
    "device-as-default-execution-space default-device device-int128 minimal no-cache "
    "no-source-include";
constexpr std::string_view dropped_with_value =
    "output-file o dependency-output MF library l library-path L output-directory odir "
    "compiler-bindir ccbin archiver-binary arbin cudart cudadevrt libdevice-directory ldir "
    "target-directory target-dir optimization-info opt-info optimize O ftemplate-backtrace-limit "
    "ftemplate-depth x machine m compiler-options Xcompiler linker-options Xlinker archive-options "
    "Xarchive nvlink-options Xnvlink Xcudafe Xfatbin static-global-template-stub "
    "device-entity-has-hidden-visibility threads t split-compile split-compile-extended "
    "fdevice-time-trace keep-dir time run-args input-drive-prefix idp dependency-drive-prefix ddp "
    "drive-prefix dp dependency-target-name MT relocatable-device-code rdc entries e "
    "default-stream Werror diag-error diag-suppress diag-warn host-linker-script hls "
    "brief-diagnostics brief-diag compress-mode frandom-seed";

const Flag* find_flag(std::string_view name) {
  const auto found = std::ranges::find_if(
      device_flags, [&](const Flag& flag) { return name == flag.name || name == flag.short_name; });
  return found == device_flags.end() ? nullptr : &*found;
}

Error unknown_flag(std::string_view word) {
  const auto known =
      mapped(device_flags, [](const Flag& flag) { return fmt::format("-{}", flag.short_name); });
  return unknown_word("compiler flag", word, known);
}

/// Splits at the commas outside brackets and quotes. nvcc takes "\," for a comma too.
std::vector<std::string> list_items(std::string_view value) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool in_quotes = false;
  for (std::size_t i = 0; i < value.size(); ++i) {
    in_quotes ^= value[i] == '"';
    depth += int{value[i] == '('} - int{value[i] == ')'};
    if (value[i] == ',' && depth == 0 && !in_quotes) {
      items.emplace_back();
    } else {
      items.back() += value[value.substr(i).starts_with("\\,") ? ++i : i];
    }
  }
  return items;
}

void set_macro(CompilerFlags& flags, const std::string& definition, bool is_defined) {
  const std::size_t equals = definition.find('=');
  const Macro macro = {definition.substr(0, equals),
                       equals == std::string::npos ? "1" : one_line(definition.substr(equals + 1))};
  if (!is_identifier(macro.identifier())) {
    throw bad_input(fmt::format("{} in the flags is no macro: write -DNAME or -DNAME=VALUE",
                                quote(definition)));
  }
  std::erase_if(flags.macros, [&](const Macro& known) { return known.name == macro.name; });
  if (is_defined) flags.macros.push_back(macro);
}

void add_targets(CompilerFlags& flags, const std::string& value) {
  bool is_target = is_among(value, "native all all-major");
  for (const std::string_view prefix : {"sm_", "compute_", "lto_"}) {
    for (std::size_t at = value.find(prefix); at != std::string::npos;
         at = value.find(prefix, at + 1)) {
      const std::size_t start = at + prefix.size();
      const std::size_t end = std::min(value.find_first_not_of("0123456789", start), value.size());
      const auto arch = parse_integer(value.substr(start, end - start));
      if (!arch || *arch > 9999) continue;
      if (*arch > flags.arch) flags.arch_suffix.clear();
      flags.arch = std::max(flags.arch, static_cast<int>(*arch));
      const std::string suffix = value.substr(end, 1);
      if (*arch == flags.arch && (suffix == "a" || (suffix == "f" && flags.arch_suffix.empty())))
        flags.arch_suffix = suffix;
      is_target = true;
    }
  }
  if (!is_target)
    throw bad_input(fmt::format("{} in the flags is no target, such as sm_90", quote(value)));
}

void add_option(CompilerFlags& flags, const Flag& flag, const std::string& value) {
  const std::string option = fmt::format("--{}{}", flag.name, value.empty() ? "" : "=");
  // NVRTC refuses an option that is given twice. As with nvcc, the last one holds.
  std::erase_if(flags.options, [&](const std::string& known) { return known.starts_with(option); });
  flags.options.push_back(option + value);
}

/// nvcc hands its options to a shell.
bool is_plain(std::string_view word) {
  return std::ranges::all_of(
      word, [](char c) { return is_word_letter(c) || contains(std::string("+-./:="), c); });
}

/// The host's compiler preprocesses device code too, so these can decide an `#if`.
void add_host_flag(CompilerFlags& flags, const std::string& name, std::string value) {
  if (is_among(name, "compiler-bindir ccbin") && is_plain(value)) {
    const bool is_path = value.find('/') != std::string::npos;
    flags.nvcc_options.push_back("--compiler-bindir=" +
                                 (is_path ? absolute(flags.base / value).string() : value));
    if (!is_plain(flags.nvcc_options.back())) flags.nvcc_options.pop_back();
  }
  if (is_among(name, "optimize O") && is_among(value, "1 2 3"))
    flags.nvcc_options.emplace_back("-Xcompiler=-O2");
  if (!is_among(name, "compiler-options Xcompiler")) return;
  std::ranges::replace(value, ' ', ',');
  for (const std::string& item : split(value, ',')) {
    if (item.starts_with("-D")) set_macro(flags, item.substr(2), true);
    if (is_among(item.substr(0, item.find('=')),
                 "-fopenmp -ffast-math -funsigned-char -fsigned-char -march") &&
        is_plain(item))
      flags.nvcc_options.push_back("-Xcompiler=" + item);
  }
}

void apply(CompilerFlags& flags, const Flag& flag, const std::string& value) {
  const std::string_view name = flag.short_name;
  if (is_among(name, "D U")) {
    for (const std::string& item : list_items(value)) set_macro(flags, item, name == "D");
  } else if (is_among(name, "I isystem")) {
    for (const std::string& item : split(value, ','))
      flags.include_folders.push_back(flags.base / item);
  } else if (name == "include") {
    for (const std::string& item : split(value, ',')) flags.pre_includes.push_back(item);
  } else if (is_among(name, "arch code gencode")) {
    add_targets(flags, value);
  } else if (name == "Xptxas") {
    std::string list = value;
    std::ranges::replace(list, ' ', ',');
    for (const std::string& item : split(list, ',')) {
      if (!is_plain(item)) throw bad_input(quote(item) + " in the flags is no option of ptxas");
      if (!item.empty() && !is_among(item, "-v --verbose"))
        flags.options.push_back("--ptxas-options=" + item);
    }
  } else if (name == "std" && value < "c++17") {
    // The toolkit's headers and the exports need C++17, which compiles the older code too.
  } else if (is_among(name, "maxrregcount jtd") && parse_integer(value).value_or(-1) < 0) {
    throw bad_input(fmt::format("-{} takes a whole number, not {}", name, quote(value)));
  } else if (flag.values.empty() || flag.values == "*" || is_among(value, flag.values)) {
    add_option(flags, flag, value);
  } else {
    throw unknown_word(fmt::format("value of -{}", name), value, split(flag.values, ' '));
  }
}

}  // namespace

CompilerFlags parse_flags(std::string_view text, const std::filesystem::path& base) {
  CompilerFlags flags = {.base = base};
  const std::vector<std::string> words = shell_words(text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-')) {
      // The compiler and its files are passed over, but a bare word is a flag that lost its dash.
      if (word.find_first_of("./") != std::string::npos ||
          is_among(word, "$ nvcc ccache sccache 2>&1"))
        continue;
      throw unknown_flag(word);
    }
    const bool is_long = word.starts_with("--");
    std::string name = word.substr(is_long ? 2 : 1);
    std::optional<std::string> value;
    if (const std::size_t equals = name.find('='); equals != std::string::npos) {
      value = name.substr(equals + 1);
      name.erase(equals);
    }
    if (name == "allow-unsupported-compiler") flags.nvcc_options.push_back('-' + name);
    if (is_among(name, dropped_switches) || (name == "Werror" && i + 1 == words.size())) continue;
    if (is_among(name, "options-file optf")) {
      throw bad_input(
          fmt::format("{} is not read: paste the file's flags in its place", quote(word)));
    }
    if (find_flag(name) == nullptr && !is_among(name, dropped_with_value)) {
      if (!is_long && name.find_first_of("DUIlLOt") == 0 && !name.starts_with("line")) {
        name.erase(1);
        value = word.substr(2);
      } else if (word.starts_with("-isystem")) {
        name = "isystem";
        value = word.substr(name.size() + 1);
      } else if (name.starts_with('W') ||
                 is_among(name, "fPIC fPIE fopenmp march mtune fvisibility fdiagnostics-color")) {
        add_host_flag(flags, "Xcompiler", word);
        continue;  // Warnings, and what CMake has nvcc hand to the host's compiler.
      } else {
        throw unknown_flag(word);
      }
    }
    const Flag* flag = find_flag(name);
    const bool takes_value = flag == nullptr || !flag->values.empty();
    if (name == "Werror" && !value && words[i + 1].starts_with('-')) continue;  // The host's.
    if (takes_value && !value && i + 1 < words.size()) value = words[++i];
    if (takes_value != value.has_value()) {
      throw bad_input(fmt::format("the flag {} {}", quote(word),
                                  takes_value ? "needs a value" : "takes no value"));
    }
    flag != nullptr ? apply(flags, *flag, value.value_or("")) : add_host_flag(flags, name, *value);
  }
  return flags;
}

}  // namespace vectune
