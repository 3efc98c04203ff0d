#pragma once

#include "dependent.cuh"
#include "pieces.cuh"

// The kernel of an op that does not reduce. The vectors are numbered through all rows, and each
// block takes the next `block * unroll` of them.

template <class Op, class Tuned>
struct Sweeper {
  using Config = Tuned;

  static constexpr unsigned per_block = Config::block * Config::unroll;
  // If a row takes whole blocks, they find their place sooner, and none runs over the end.
  static constexpr unsigned row_blocks = Config::cols % (per_block * Config::lanes) == 0
                                             ? Config::cols / (per_block * Config::lanes)
                                             : 0;

  size_t first, end, per_row;  // In vectors.

  __device__ __forceinline__ Tile<Config> tile(unsigned /*pass*/) const {
    Tile<Config> made;
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k) {
      if constexpr (row_blocks != 0) {
        made.row[k] = blockIdx.x / row_blocks;
        made.col[k] = size_t{blockIdx.x % row_blocks} * (per_block * Config::lanes) +
                      (k * Config::block + threadIdx.x) * Config::lanes;
        made.is_inside[k] = true;
      } else {
        const size_t vector = first + k * Config::block;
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

template <class Op, class Config>
__device__ __forceinline__ void by_vectors(const typename Op::Arguments& v) {
  const size_t per_row = (Config::cols != 0 ? Config::cols : v.cols) / Config::lanes;
  const size_t first = size_t{blockIdx.x} * (Config::block * Config::unroll) + threadIdx.x;
  const Sweeper<Op, Config> sweeper{first, Op::has_rows ? v.rows * per_row : per_row, per_row};
  Op::run(v, sweeper);

  // With one axis, the last elements may fill no vector.
  if constexpr (!Op::has_rows && Config::lanes > 1) {
    const Sweeper<Op, Usual> tail{per_row * Config::lanes + threadIdx.x, v.cols, v.cols};
    if (blockIdx.x == 0) Op::run(v, tail);
  }
}
