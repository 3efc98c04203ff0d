#include "tuner/inspect/kernel_code.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"
#include "tuner/inspect/fatbin.hpp"
#include "tuner/jit/compiler.hpp"
#include "tuner/process/tools.hpp"

namespace vectune {
namespace {

constexpr std::size_t largest_file = std::size_t{1} << 32;

/// Takes off the bracketed part that `name` ends with, if it does.
void drop_brackets(std::string& name, char open, char close) {
  if (!name.ends_with(close)) return;
  for (int depth = 0; !name.empty();) {
    depth += (name.back() == close) - (name.back() == open);
    name.pop_back();
    if (depth == 0) return;
  }
}

std::string name_of_symbol(const std::string& symbol) {
  char* text = symbol.starts_with("_Z")
                   ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                   : nullptr;
  std::string name = text != nullptr ? text : symbol;
  std::free(text);
  drop_brackets(name, '(', ')');
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::optional<Spills> spills_in(const std::string& log, const std::string& symbol) {
  const std::size_t heading = log.find("Function properties for " + symbol + '\n');
  const std::size_t at = log.find("stack frame,", heading);
  if (at == std::string::npos) return std::nullopt;
  const std::vector<std::string> figures = split(log.substr(at, log.find('\n', at) - at), ',');
  return Spills{std::atoi(figures[1].c_str()), std::atoi(figures.back().c_str())};
}

/// The line of PTX that names its target: "sm_90, debug".
std::string target_line(const std::string& ptx) {
  const std::size_t at = ptx.find(".target sm_");
  return at == std::string::npos ? "" : ptx.substr(at + 8, ptx.find('\n', at) - at - 8);
}

CodeTarget target_of_ptx(const std::string& ptx) {
  const std::string line = target_line(ptx);
  if (line.empty()) return {};
  const std::string suffix =
      line.substr(std::min(line.find_first_not_of("0123456789", 3), line.size()), 1);
  return {std::atoi(line.c_str() + 3), is_among(suffix, "a f") ? suffix : ""};
}

/// Makes the cubin as the driver would, if ptxas is there.
void assemble(Listing& listing, int arch) {
  const Scratch scratch;
  write_file(scratch.file("in.ptx"), listing.ptx);
  const CodeTarget target{arch, target_of_ptx(listing.ptx).suffix};
  std::vector<std::string> words = {"-v", "-arch=" + target.name(), scratch.file("in.ptx"), "-o",
                                    scratch.file("out.cubin")};
  if (listing.ptx.find(".extern .func") != std::string::npos) words.emplace_back("--compile-only");
  const auto output = run_tool("ptxas", words);
  if (!output) return;
  if (!output->succeeded) throw bad_input("ptxas refuses the PTX:\n" + output->errors);
  listing.cubin = read_file(scratch.file("out.cubin"), largest_file);
  listing.log = output->errors;
}

/// What one module has of each kernel, short of its SASS.
std::vector<KernelCode> kernels_of(const Listing& listing) {
  std::map<std::string, KernelCode> by_symbol;
  Cubin cubin{target_of_ptx(listing.ptx), target_line(listing.ptx).ends_with("debug") ? "-G" : ""};
  if (!listing.cubin.empty()) {
    Cubin assembled = read_cubin(listing.cubin);
    if (assembled.debug_flag.empty()) assembled.debug_flag = cubin.debug_flag;
    cubin = std::move(assembled);
  }
  for (const Resources& kernel : cubin.kernels) by_symbol[kernel.symbol].resources = kernel;
  for (auto& [symbol, text] : kernel_texts(AssemblyLanguage::ptx, listing.ptx))
    by_symbol[symbol].ptx = std::move(text);

  std::vector<KernelCode> kernels;
  for (auto& [symbol, kernel] : by_symbol) {
    kernel.symbol = symbol;
    kernel.name = name_of_symbol(symbol);
    kernel.target = cubin.target;
    kernel.debug_flag = cubin.debug_flag;
    kernel.has_trigonometry = cubin.has_trigonometry;
    kernel.spills = spills_in(listing.log, symbol);
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

void read_instructions(const std::string& cubin, std::vector<KernelCode>& kernels) {
  std::map<std::string, std::string> sass;
  std::string why_not = "ptxas was not found";
  if (!cubin.empty() && !kernels.empty()) {
    const Scratch scratch;
    write_file(scratch.file("in.cubin"), cubin);
    const auto output = run_tool("nvdisasm", {"--print-code", scratch.file("in.cubin")});
    if (output && output->succeeded) sass = kernel_texts(AssemblyLanguage::sass, output->text);
    why_not = output ? "nvdisasm failed: " + quote(trim(output->errors)) : "nvdisasm was not found";
  }
  for (KernelCode& kernel : kernels) {
    kernel.sass = sass[kernel.symbol];
    if (!kernel.sass.empty()) {
      kernel.census = take_census(AssemblyLanguage::sass, kernel.sass);
      continue;
    }
    kernel.why_no_sass = why_not;
    if (!kernel.ptx.empty()) kernel.census = take_census(AssemblyLanguage::ptx, kernel.ptx);
  }
}

bool runs_on(const Image& image, int arch) {
  const auto& [built_for, suffix] = image.target;
  if (suffix == "a") return built_for == arch;
  return built_for <= arch && ((image.is_ptx && suffix.empty()) || built_for / 10 == arch / 10);
}

/// Of the cubins or the PTX that `gpu` can run, the one with its suffix, if it names one. Else the
/// newest and most specific. Null if there is none.
const Image* best_image(const std::vector<Image>& images, bool is_ptx, const CodeTarget& gpu) {
  const auto rank = [&](const CodeTarget& built) {
    return std::tuple(!gpu.suffix.empty() && built == gpu, built.arch, built.suffix == "a",
                      built.suffix == "f");
  };
  const Image* best = nullptr;
  for (const Image& image : images) {
    if (image.is_ptx != is_ptx || !runs_on(image, gpu.arch)) continue;
    if (best == nullptr || rank(image.target) > rank(best->target)) best = &image;
  }
  return best;
}

/// What the driver would take from one source file's images.
Listing listing_for(const std::vector<Image>& images, const CodeQuery& query) {
  CodeTarget gpu = query.target;
  const auto is_preferred = [&](const Image& each) { return runs_on(each, query.preferred_arch); };
  if (gpu.arch == 0 && std::ranges::any_of(images, is_preferred)) gpu.arch = query.preferred_arch;
  if (gpu.arch == 0) {
    for (const Image& image : images) gpu.arch = std::max(gpu.arch, image.target.arch);
  }
  Listing listing;
  const Image* cubin = best_image(images, false, gpu);
  if (const Image* ptx = best_image(images, true, gpu)) {
    // Older PTX than the cubin may have taken other branches of the source, but beats having none.
    listing.ptx = ptx->content();
    if (cubin == nullptr) assemble(listing, gpu.arch);
  }
  if (cubin != nullptr) listing.cubin = cubin->content();
  return listing;
}

/// A program that was linked on the device holds its kernels twice, and only once with PTX.
void add_once(KernelCode kernel, std::vector<KernelCode>& found) {
  const auto size = [](const KernelCode& code) {
    return code.resources ? code.resources->machine_code.size() : 0;
  };
  const auto twin = std::find_if(found.begin(), found.end(), [&](const KernelCode& other) {
    return other.symbol == kernel.symbol && size(other) == size(kernel);
  });
  kernel.is_builtin = kernel.name.starts_with("vectune::");
  if (twin == found.end()) {
    found.push_back(std::move(kernel));
  } else if (twin->ptx.empty()) {
    twin->ptx = std::move(kernel.ptx);
    if (!twin->census) twin->census = std::move(kernel.census);
  }
}

std::vector<std::vector<Image>> images_of(const std::string& bytes) {
  if (is_cubin(bytes)) return {{{false, read_cubin(bytes).target, bytes}}};
  const bool is_ptx = bytes.find('\0') == std::string::npos && target_of_ptx(bytes).arch != 0;
  if (is_ptx) return {{{true, target_of_ptx(bytes), bytes}}};
  return fatbins_in(bytes);
}

}  // namespace

std::vector<KernelCode> code_of(CompileUnit unit, const CodeTarget& target) {
  Compiler compiler(target.arch, any_cuda_version, {});
  if (unit.nvcc && compiler.nvcc_misfit().empty()) {
    unit.nvcc->special_arch = target.arch;
    unit.nvcc->special_suffix = target.suffix;
  } else if (!target.suffix.empty()) {
    unit.options.push_back("--gpu-architecture=" + target.name());
  }
  const Listing listing = compiler.listing(unit);
  if (listing.cubin.empty()) throw bad_input("the kernel does not compile: " + listing.error);
  std::vector<KernelCode> kernels = kernels_of(listing);
  if (!listing.entries.empty()) {
    std::vector<KernelCode> named;
    for (const std::string& entry : listing.entries) {
      for (const KernelCode& kernel : kernels) {
        if (kernel.symbol == entry) named.push_back(kernel);
      }
    }
    kernels = std::move(named);
  }
  for (KernelCode& kernel : kernels) kernel.is_builtin = !unit.is_users;
  read_instructions(listing.cubin, kernels);
  return kernels;
}

bool is_called(const std::string& name, std::string_view wanted) {
  std::string ours = "::" + name;
  std::string theirs = "::" + std::string(wanted);
  std::erase(ours, ' ');
  std::erase(theirs, ' ');
  if (!theirs.ends_with('>')) drop_brackets(ours, '<', '>');
  return ours.ends_with(theirs);
}

std::vector<KernelCode> code_in(const std::filesystem::path& file, const CodeQuery& query) {
  const std::string bytes = read_file(file, largest_file);
  std::vector<KernelCode> found;
  std::set<std::string> others;
  std::set<std::string> targets;
  for (const std::vector<Image>& images : images_of(bytes)) {
    for (const Image& image : images)
      targets.insert(image.target.name(image.is_ptx ? "compute_" : "sm_"));
    const Listing listing = listing_for(images, query);
    std::vector<KernelCode> kernels = kernels_of(listing);
    std::erase_if(kernels, [&](const KernelCode& kernel) {
      others.insert(kernel.name);
      return query.kernel && kernel.symbol != *query.kernel &&
             !is_called(kernel.name, *query.kernel);
    });
    read_instructions(listing.cubin, kernels);
    for (KernelCode& kernel : kernels) add_once(std::move(kernel), found);
  }
  if (!found.empty()) return found;
  if (query.kernel && !others.empty())
    throw unknown_word("kernel", *query.kernel, {others.begin(), others.end()});
  if (query.target.arch != 0 && !targets.empty()) {
    throw bad_input(fmt::format("{} has no kernel that runs on {}. It was built for {}",
                                file.string(), query.target.name(), fmt::join(targets, ", ")));
  }
  throw bad_input(file.string() +
                  " holds no CUDA kernel. Give a .toml job, a .cu file, or what nvcc built");
}

}  // namespace vectune
