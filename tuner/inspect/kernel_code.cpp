#include "tuner/inspect/kernel_code.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tuner/core/file.hpp"
#include "tuner/core/text.hpp"
#include "tuner/jit/compiler.hpp"
#include "tuner/process/tools.hpp"

namespace vectune {
namespace {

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

}  // namespace

CodeTarget target_of_ptx(const std::string& ptx) {
  const std::string line = target_line(ptx);
  if (line.empty()) return {};
  const std::string suffix =
      line.substr(std::min(line.find_first_not_of("0123456789", 3), line.size()), 1);
  return {std::atoi(line.c_str() + 3), is_among(suffix, "a f") ? suffix : ""};
}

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

}  // namespace vectune
