#pragma once

#include "tuner/cuda/nvrtc.hpp"
#include "tuner/source/source_tree.hpp"

namespace vectune {

struct NvccFacts {
  int version = 0;       ///< 1300 for 13.0. 0 if there is no nvcc that runs.
  std::string identity;  ///< All that it says of its version.
  std::vector<int> architectures;
};

/// Of the nvcc in PATH, CUDA_HOME or /usr/local/cuda.
const NvccFacts& nvcc_facts();

/// Builds `source` beside the tree, which it writes into `folder` and then removes. The entries
/// are those of the settings' kernels and variables.
Compilation compile_with_nvcc(const SourceTree& tree, const std::string& source,
                              const std::string& target, const CompileSettings& settings,
                              const std::filesystem::path& folder);

/// The same, but it only preprocesses. The entries are the paths of the files that it read.
Compilation list_with_nvcc(const SourceTree& tree, const std::string& target,
                           const CompileSettings& settings, const std::filesystem::path& folder);

}  // namespace vectune
