#pragma once

// Which configs an export holds.

#include "src/export/board.hpp"
#include "src/export/dispatches.hpp"
#include "src/results/results.hpp"

namespace vectune {

/// The flags of `export`, as typed.
struct ExportRequest {
  std::vector<std::string> gpus;
  std::optional<std::string> n;
  std::optional<std::string> config;
  std::optional<std::string> tolerance;
  std::optional<std::string> name;
  std::optional<std::string> target;
  std::string format = "cuda";
  std::size_t rank = 0;
  bool strict = false;
  bool self_test = false;
};

/// What an export is made from. The results are opened only if they are needed.
struct ExportSources {
  const Job& job;
  std::function<Results()> open_results;
  Warn warn;
};

struct Chosen {
  std::vector<Dispatch> dispatches;
  std::optional<GpuModel> tuned_on;
  std::optional<Standing> standing;  ///< Of a stored config at one size.
};

/// `shape` matters only to an op that fits its kernels to a width.
Chosen from_config(const Job& job, const std::string& text, const std::optional<Extents>& shape);

/// With `shape`, the one config for that. It is meant for `target`, if there is one.
Chosen from_results(const ExportSources& from, const ExportRequest& request,
                    const std::optional<Extents>& shape,
                    const std::optional<BoardGpu>& target = {});

}  // namespace vectune
