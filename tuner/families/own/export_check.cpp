#include "tuner/families/own/export_check.hpp"

#include <fmt/format.h>

#include <list>

#include "tuner/families/own/compiled_copies.hpp"
#include "tuner/families/own/source_copies.hpp"
#include "tuner/families/own/unit.hpp"
#include "tuner/jit/digest.hpp"

namespace vectune {
namespace {

using Digests = std::set<std::string>;

/// Holds exports against the timed code of one architecture.
class CodeCheck {
 public:
  CodeCheck(const OwnKernel& own, const Copies& copies, int arch)
      : own_(own),
        copies_(copies),
        arch_(arch),
        compiler_(arch, any_cuda_version, own.cache_folder.value_or("")) {}

  int arch() const { return arch_; }
  Compiler& compiler() { return compiler_; }

  std::vector<CompileUnit> units_of(const Copy& copy) const {
    return mapped(copy.configs, [&](const Config& config) {
      return own_unit(own_, copies_.call(), config, copy.dtype);
    });
  }

  std::vector<CompileUnit> all_units() const {
    std::vector<CompileUnit> units;
    for (const Copy& copy : copies_.all()) append(units, units_of(copy));
    return units;
  }

  /// A config that is for another GPU need not compile.
  Digests digests_of(const std::vector<CompileUnit>& units) {
    Digests digests;
    for (const Built& built : compiler_.build_each(units))
      digests.insert(built.digests.begin(), built.digests.end());
    return digests;
  }

  /// Empty if the header builds to the timed code.
  std::string fault_of(const std::string& header) {
    const std::vector<CompileUnit> units = all_units();
    const auto options = filtered(own_.flags.nvcc_options, [](const std::string& each) {
      return !each.starts_with("-Xcompiler");
    });
    const auto tree = std::make_shared<SourceTree>(SourceTree{.options = options});
    const CompileUnit whole{.options = own_.flags.options,
                            .is_users = true,
                            .nvcc = NvccUnit{tree, "#line 1 \"export\"\n" + header, own_.flags.arch,
                                             own_.flags.arch_suffix}};
    const Built built = compiler_.build_each({whole}).front();
    if (!built.module) return "does not compile: " + built.error;
    if (std::ranges::includes(digests_of({whole}), digests_of(units))) return "";

    if (copies_.call().source.identifiers.contains("assert")) {
      const Digests timed = digests_of(mapped(units, &CompileUnit::without_assertions));
      if (!timed.empty() && std::ranges::includes(digests_of({whole.without_assertions()}), timed))
        return "";
    }
    return "compiles differently";
  }

  std::optional<CopyImage> image_of(const Copy& copy) {
    const Digests timed = digests_of(units_of(copy));
    if (timed.empty()) return std::nullopt;
    const Listing listing = compiler_.listing(image_unit(own_, copies_.call(), copy));
    const std::vector<std::string> found = code_digests(listing.ptx, listing.entries);
    if (!std::ranges::includes(Digests(found.begin(), found.end()), timed))
      throw run_failed(
          fmt::format("{} does not build to the code that was timed, and so is not exported. {}",
                      copies_.call().file, listing.error));
    return CopyImage{arch_, listing};
  }

 private:
  const OwnKernel& own_;
  const Copies& copies_;
  int arch_;
  Compiler compiler_;
};

/// Today's compiler stands for the one that was timed, as far as it can.
void require_same_compiler(CodeCheck& check, const std::string& timed_with, const Warn& warn) {
  const std::vector<CompileUnit> units = check.all_units();
  const std::string today = check.compiler().name(units.front());
  if (timed_with.empty() || timed_with == today) return;
  const bool has_gained_nvcc = timed_with.starts_with("NVRTC") && today.starts_with("nvcc");
  if (has_gained_nvcc &&
      check.digests_of(mapped(units, &CompileUnit::for_nvrtc)) != check.digests_of(units)) {
    throw Error(
        ErrorKind::no_result,
        fmt::format("the results were timed with {}, and {} makes other code of the file. Tune "
                    "again with --force, or export NVRTC's code with compiler = \"nvrtc\"",
                    timed_with, today));
  }
  if (!has_gained_nvcc)
    warn(fmt::format(
        "the results were timed with {}, and the export is checked against the code of {}",
        timed_with, today));
}

/// Or there would be no code to hold the export against.
void require_each_to_compile(std::list<CodeCheck>& checks, const Copies& copies) {
  std::vector<std::vector<Built>> built;
  for (CodeCheck& check : checks) built.push_back(check.compiler().build_each(check.all_units()));
  std::size_t place = 0;
  for (const Copy& copy : copies.all()) {
    for (const Config& config : copy.configs) {
      if (std::ranges::none_of(built,
                               [&](const auto& each) { return each[place].module != nullptr; })) {
        throw bad_input(
            fmt::format("{} does not compile for sm_{}, and so is not exported: {}. The flags may "
                        "name another -arch",
                        to_string(config), checks.front().arch(), built.front()[place].error));
      }
      ++place;
    }
  }
}

/// The compiler that each architecture was timed with. One that has none stands in for the unknown.
Compilers timings_of(const OwnKernel& own, const std::vector<Function>& functions) {
  Compilers timings;
  for (const Function& function : functions)
    merge_compilers(timings, function.dispatches.front().compilers);
  if (timings.empty()) timings[likely_arch(own.flags)];
  return timings;
}

}  // namespace

void require_timed_code(const OwnKernel& own, const Copies& copies, int arch,
                        const std::string& timed_with, const Warn& warn) {
  CodeCheck check(own, copies, arch);
  require_same_compiler(check, timed_with, warn);
}

std::string checked_header(const OwnKernel& own, const Copies& copies,
                           const std::vector<Function>& functions,
                           const std::function<std::string(const CopiesText&)>& write,
                           const Warn& warn) {
  const OwnCall& call = copies.call();
  std::string fault =
      call.source.objection.empty() ? "" : "cannot be written: " + call.source.objection;
  std::string header = fault.empty() ? write(source_copies(own, copies)) : "";
  std::list<CodeCheck> checks;
  for (const auto& [arch, compiler] : timings_of(own, functions)) {
    CodeCheck& check = checks.emplace_back(own, copies, arch);
    if (const std::string misfit = check.compiler().nvcc_misfit();
        !misfit.empty() && fault.empty()) {
      warn("it is not checked that the export builds to the code that was timed: " + misfit);
      return header;
    }
    require_same_compiler(check, compiler, warn);
  }
  require_each_to_compile(checks, copies);
  for (CodeCheck& check : checks) {
    if (fault.empty()) fault = check.fault_of(header);
  }
  if (fault.empty()) return header;

  std::vector<std::vector<CopyImage>> images;
  for (const Copy& copy : copies.all()) {
    std::vector<CopyImage>& built = images.emplace_back();
    for (CodeCheck& check : checks) {
      if (const auto image = check.image_of(copy)) built.push_back(*image);
    }
  }
  warn(
      fmt::format("the export holds the machine code that was timed, not source: outside {}, "
                  "the device code {}",
                  one_line(call.file), fault));
  return write(compiled_copies(own, copies, images, functions.front().op().templates));
}

}  // namespace vectune
