#pragma once

// Which configs the flags of `export` ask for.

#include "src/cli/commands.hpp"
#include "src/export/board.hpp"
#include "src/export/dispatch.hpp"

namespace vectune {

struct Export {
  std::vector<Dispatch> dispatches;
  std::optional<GpuModel> tuned_on;
  std::optional<Standing> standing;  ///< Of a stored config at one size.
};

Export from_config(const Kernels& kernels, const Job& job, const std::string& text);

/// With `n`, the one config for that size. It is meant for `target`, if there is one.
Export from_results(const CommonFlags& common, const ExportFlags& flags, const Kernels& kernels,
                    const Job& job, std::optional<std::uint64_t> n,
                    const std::optional<BoardGpu>& target);

/// For `--gpu` given more than once.
Export from_several_gpus(const CommonFlags& common, ExportFlags flags, const Kernels& kernels,
                         const Job& job, std::optional<std::uint64_t> n);

}  // namespace vectune
