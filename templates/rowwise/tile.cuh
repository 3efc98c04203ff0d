#pragma once

// Where a row stays between the passes over it.
enum class Keep { registers, shared, reload };
enum class Caching { normal, cs };  // cs: first in line for eviction.

// What a config does not say.
struct Usual {
  static constexpr size_t cols = 0;      // The one width that it is built for, or 0 for any.
  static constexpr int lanes = 1;        // Adjacent elements in a vector. They divide the width.
  static constexpr int unroll = 1;       // Vectors that a thread works on at once.
  static constexpr bool aligned = true;  // Else a vector is moved element by element.
  static constexpr int block = 256;
  static constexpr int threads = 256;  // Of a block, that share a row.
  static constexpr int cluster = 1;    // Blocks that share a row.
  static constexpr int shared_bytes = 0;
  static constexpr Keep keep = Keep::reload;
  static constexpr bool preload = false;  // Broadcast arrays are loaded with the row, not when due.
  static constexpr Caching load = Caching::normal;
  static constexpr Caching store = Caching::normal;
  static constexpr bool dependent = false;
  static constexpr bool releases = false;
};

// The vectors that a thread works on at once, by their first elements. One that is not inside the
// arrays reads as zeros and is not stored, so that the arithmetic needs no branch.
template <class Config>
struct Tile {
  size_t row[Config::unroll];
  size_t col[Config::unroll];
  bool is_inside[Config::unroll];
  unsigned pass;
};
