#pragma once

// What a `Compiler` and its children say to each other.

#include "tuner/cuda/nvrtc.hpp"
#include "tuner/process/message.hpp"
#include "tuner/source/source_tree.hpp"

namespace vectune {

/// The reply is a `Compiled`, or if there is no source, the name of the child's NVRTC.
struct CompileOrder {
  int arch = 0;
  int cuda_version = 0;
  std::string source;
  CompileSettings settings;
  std::size_t kernel_count = 0;  ///< Of the settings' names. The rest are variables.

  // For nvcc.
  std::string folder;  ///< To work in.
  std::string target;
  SourceTree tree;
  bool only_lists_files = false;
};

struct Compiled {
  Compilation compilation;
  std::vector<std::string> digests;  ///< Of a user's kernels.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileSettings, options, names, with_toolkit_headers, wants_ptx)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceTree, files, links, options, includes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileOrder, arch, cuda_version, source, settings, kernel_count,
                                   folder, target, tree, only_lists_files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compilation, cubin, log, entries, ptx)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compiled, compilation, digests)

/// "13.0"
std::string version_text(int version);

/// Why a compiler cannot serve the GPU or its driver. Empty if it can.
std::string misfit_of(const std::string& name, int version, const std::vector<int>& architectures,
                      int arch, int cuda_version);

}  // namespace vectune
