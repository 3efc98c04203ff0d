#pragma once

#include "dependent.cuh"
#include "pieces.cuh"

// The kernel of an op that does not reduce. The vectors are numbered through all rows, and each
// block takes the next `block * unroll` of them.

// What a config of this kernel does not say. Here `preload` only changes the launch bounds.
struct UsualSweep : Usual {
  static constexpr int lead = 0;  // A block asks L2 for the inputs of the one so many later.
};

template <class Op, class Tuned>
struct Sweeper {
  using Config = Tuned;

  static constexpr unsigned per_block = Config::block * Config::unroll;
  // If a row takes whole blocks, they find their place sooner, and none runs over the end.
  static constexpr unsigned row_blocks = Config::cols % (per_block * Config::lanes) == 0
                                             ? Config::cols / (per_block * Config::lanes)
                                             : 0;

  size_t first, end, per_row;  // In vectors.

  __device__ __forceinline__ Tile<Config> tile(unsigned /*pass*/) const { return tile_ahead(0); }

  __device__ __forceinline__ Tile<Config> tile_ahead(unsigned blocks) const {
    const unsigned block = blockIdx.x + blocks;
    Tile<Config> made;
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k) {
      if constexpr (row_blocks != 0) {
        made.row[k] = block / row_blocks;
        made.col[k] = size_t{block % row_blocks} * (per_block * Config::lanes) +
                      (k * Config::block + threadIdx.x) * Config::lanes;
        made.is_inside[k] = blocks == 0 || block < gridDim.x;
      } else {
        const size_t vector = first + size_t{blocks} * per_block + k * Config::block;
        made.row[k] = Op::has_rows ? vector / per_row : 0;
        made.col[k] = (vector - made.row[k] * per_row) * Config::lanes;
        made.is_inside[k] = vector < end;
      }
    }
    return made;
  }

  template <class Work>
  __device__ __forceinline__ void for_each_tile(Work work) const {
    work(tile(0));
  }
};

template <class Team, class... Arrays>
__device__ __forceinline__ void look_ahead(const Team& team, const Arrays&... inputs) {
  (prefetch(inputs, team.tile_ahead(Team::Config::lead)), ...);
}

template <class Op, class Config>
__device__ __forceinline__ void by_vectors(const typename Op::Arguments& v) {
  const size_t per_row = (Config::cols != 0 ? Config::cols : v.cols) / Config::lanes;
  const size_t first = size_t{blockIdx.x} * (Config::block * Config::unroll) + threadIdx.x;
  const Sweeper<Op, Config> sweeper{first, Op::has_rows ? v.rows * per_row : per_row, per_row};
  Op::run(v, sweeper);

  // With one axis, the last elements may fill no vector.
  if constexpr (!Op::has_rows && Config::lanes > 1) {
    const Sweeper<Op, UsualSweep> tail{per_row * Config::lanes + threadIdx.x, v.cols, v.cols};
    if (blockIdx.x == 0) Op::run(v, tail);
  }
}
