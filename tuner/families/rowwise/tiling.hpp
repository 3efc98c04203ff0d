#pragma once

#include "tuner/families/rowwise/op.hpp"

namespace vectune {

/// A config at one width: the constants of a kernel. `Usual` in templates/rowwise/tile.cuh
/// and `UsualSweep` in by_vectors.cuh explain them.
struct Tiling {
  std::int64_t cols = 0;
  std::int64_t lanes = 1;
  std::int64_t unroll = 1;
  bool aligned = true;
  std::int64_t block = 256;
  std::int64_t threads = 256;
  std::int64_t cluster = 1;
  std::int64_t shared_bytes = 0;
  std::string keep = "reload";
  bool preload = false;
  std::string load = "default";
  std::string store = "default";
  std::string dependent = "off";
  std::optional<std::int64_t> lead;  ///< None for an op that reduces.

  /// The work comes in units of so many columns, or of a row if it is 0.
  std::int64_t unit = 0;
  std::int64_t units_per_block = 1;

  bool operator==(const Tiling&) const = default;
};

/// With `cols` of 0, the kernel takes any width that its lanes divide. Where the width does not
/// suit the config's vector or needs fewer threads, it gets a narrower one, or fewer.
Tiling tiling_of(const RowOp& op, Dtype dtype, const Config& config, std::uint64_t cols,
                 bool aligned = true);

std::uint64_t blocks_of(const Tiling& tiling, std::uint64_t rows, std::uint64_t cols);

/// Defines `name` as the templates' `Config`.
std::string config_struct(const Tiling& tiling, std::string_view name);

/// What stands between `void` and a kernel's name.
std::string kernel_attributes(const Tiling& tiling);
/// "by_teams<Op, Config>"
std::string kernel_body(const RowOp& op, std::string_view op_struct, std::string_view config);
/// A kernel that takes the op's `Arguments`.
std::string kernel_text(const RowOp& op, const Tiling& tiling, std::string_view linkage,
                        std::string_view name, std::string_view op_struct, std::string_view config);

}  // namespace vectune
