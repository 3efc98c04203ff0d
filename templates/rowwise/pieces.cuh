#pragma once

#include "moves.cuh"
#include "operand.cuh"
#include "values.cuh"

// One vector of an array as memory holds it, in the widest units that can be moved. Of an array
// that is not dense, a vector has one element.
template <class Config, class Array>
struct Piece {
  using Type = typename Array::Type;
  static constexpr int lanes = Array::is_dense ? Config::lanes : 1;
  static constexpr int bytes = lanes * sizeof(typename Type::Element);
  static constexpr int movable = Config::aligned ? bytes : bytes / lanes;
  using Unit = decltype(unit_of<movable>());
  static constexpr int units = bytes / sizeof(Unit);
  static constexpr int packs = (lanes + Type::lanes - 1) / Type::lanes;

  Unit unit[units];

  template <Caching Hint>
  __device__ __forceinline__ void read(const void* place) {
#pragma unroll
    for (int i = 0; i < units; ++i) load_unit<Hint>(unit[i], static_cast<const Unit*>(place) + i);
  }

  template <Caching Hint>
  __device__ __forceinline__ void write(void* place) const {
#pragma unroll
    for (int i = 0; i < units; ++i) store_unit<Hint>(static_cast<Unit*>(place) + i, unit[i]);
  }

  template <class Real>
  __device__ __forceinline__ void unpack(Real* x) const {
    typename Type::Pack pack[packs] = {};
    typename Type::Real all[packs * Type::lanes];
    memcpy(pack, unit, bytes);
#pragma unroll
    for (int i = 0; i < packs; ++i) Type::unpack(pack[i], all + i * Type::lanes);
#pragma unroll
    for (int i = 0; i < lanes; ++i) x[i] = all[i];
  }

  // Takes vector `k` of a tile's values.
  template <class Many>
  __device__ __forceinline__ void pack(const Many& x, int k) {
    typename Type::Pack pack[packs];
    typename Type::Real all[packs * Type::lanes] = {};
#pragma unroll
    for (int i = 0; i < lanes; ++i)
      all[i] = typename Type::Real(pick<Config::unroll * lanes>(x, k * lanes + i));
#pragma unroll
    for (int i = 0; i < packs; ++i) pack[i] = Type::pack(all + i * Type::lanes);
    memcpy(unit, pack, bytes);
  }
};

// A tile of an array.
template <class Config, class Array>
struct Pieces {
  using One = Piece<Config, Array>;
  One of[Config::unroll] = {};

  template <class Real>
  __device__ __forceinline__ auto values() const {
    Values<Real, Config::unroll * One::lanes> x;
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k) of[k].unpack(x.of + k * One::lanes);
    return x;
  }
};

template <class Config, class Array>
__device__ __forceinline__ Pieces<Config, Array> fetch(const Array& array,
                                                       const Tile<Config>& tile) {
  constexpr Caching hint = Array::is_full ? Config::load : Caching::normal;
  Pieces<Config, Array> pieces;
#pragma unroll
  for (int k = 0; k < Config::unroll; ++k) {
    if (tile.is_inside[k]) pieces.of[k].template read<hint>(array.at(tile.row[k], tile.col[k]));
  }
  return pieces;
}

// Into L2. What all rows share is left to the first, or they would queue for the same lines.
template <class Config, class Array>
__device__ __forceinline__ void prefetch(const Array& array, const Tile<Config>& tile) {
#pragma unroll
  for (int k = 0; k < Config::unroll; ++k) {
    const void* const place = array.at(tile.row[k], tile.col[k]);
    if (tile.is_inside[k] && (Array::has_rows || tile.row[k] == 0))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
  }
}

// Gives a function from a tile to the array's values there.
template <class Real, class Array>
__device__ __forceinline__ auto on_demand(const Array& array) {
  return [&array](const auto& tile) { return fetch(array, tile).template values<Real>(); };
}

// Of the threads that share an element, the one at its first column writes it.
template <class Config, class Array, class Many>
__device__ __forceinline__ void store(const Array& array, const Tile<Config>& tile, const Many& x) {
  constexpr Caching hint = Array::is_full ? Config::store : Caching::normal;
#pragma unroll
  for (int k = 0; k < Config::unroll; ++k) {
    const size_t col = tile.col[k];
    const bool is_first = (Array::columns == Columns::none ? col : col % Array::size) == 0;
    Piece<Config, Array> piece;
    piece.pack(x, k);
    if (tile.is_inside[k] && is_first) piece.template write<hint>(array.at(tile.row[k], col));
  }
}
