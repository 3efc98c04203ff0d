#include "tuner/inspect/built_file.hpp"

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
