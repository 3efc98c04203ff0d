#include "tuner/jit/server.hpp"

#include <fmt/format.h>

#include "tuner/core/text.hpp"
#include "tuner/jit/compiler.hpp"
#include "tuner/jit/digest.hpp"
#include "tuner/jit/nvcc.hpp"

namespace vectune {

std::string version_text(int version) { return fmt::format("{}.{}", version / 100, version % 100); }

std::string misfit_of(const std::string& name, int version, const std::vector<int>& architectures,
                      int arch, int cuda_version) {
  if (const int major = cuda_version / 100; version / 100 > major) {
    return fmt::format(
        "{} {} is too new for this driver, which runs CUDA {}. Update the driver{}", name,
        version_text(version), version_text(cuda_version),
        major >= 12 ? fmt::format(", or name a CUDA {} toolkit in CUDA_HOME", major) : "");
  }
  if (contains(architectures, arch)) return "";
  return fmt::format(
      "{} {} cannot compile for this GPU (sm_{}). Name a toolkit that can in CUDA_HOME", name,
      version_text(version), arch);
}

int serve_compiles() {
  std::optional<Nvrtc> nvrtc;
  return serve_parent([&](const std::string& request, const SendReply& reply) {
    const auto order = decode<CompileOrder>(request);
    if (order.only_lists_files)
      return reply(
          encode(Compiled{list_with_nvcc(order.tree, order.target, order.settings, order.folder)}));
    if (order.folder.empty() && !nvrtc) {
      nvrtc.emplace(order.cuda_version / 100, order.arch);
      const std::string misfit = misfit_of("NVRTC", nvrtc->version(), nvrtc->architectures(),
                                           order.arch, order.cuda_version);
      if (!misfit.empty()) throw run_failed(misfit);
    }
    if (order.source.empty()) return reply(encode("NVRTC " + version_text(nvrtc->version())));

    CompileSettings settings = order.settings;
    settings.wants_ptx |= settings.with_toolkit_headers;
    Compiled result{order.folder.empty() ? nvrtc->compile(order.source, order.arch, settings)
                                         : compile_with_nvcc(order.tree, order.source, order.target,
                                                             settings, order.folder)};
    Compilation& made = result.compilation;
    if (settings.with_toolkit_headers && !made.cubin.empty())
      result.digests = code_digests(
          made.ptx, {made.entries.begin(),
                     made.entries.begin() + static_cast<std::ptrdiff_t>(order.kernel_count)});
    if (!order.settings.wants_ptx) made.ptx.clear();
    reply(encode(result));
  });
}

}  // namespace vectune
