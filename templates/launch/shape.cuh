#pragma once

// The launch side of a kernel.
struct Shape {
  unsigned block;
  unsigned tile_bytes;     // What a block takes from each array at a time.
  unsigned staging_bytes;  // Shared memory that the kernel uses.
  unsigned waves;          // 0: a block per tile. k: k times the blocks that fit at once, striding.
  unsigned resident;       // The most threads an SM may hold, or 0 for no cap.
  unsigned most_blocks;    // A cap on a striding grid, or 0 for none.
  unsigned rows;           // So many blocks share each tile, a row each.
};

// Dynamic shared memory for a block. Residency is capped by asking for so much that one block more
// does not fit. The request stays within the 48 KiB that every GPU grants without being asked.
constexpr unsigned shared_bytes(const Shape& shape, unsigned per_sm, unsigned reserved_per_block) {
  if (shape.resident == 0) return shape.staging_bytes;
  const unsigned padded = per_sm / (shape.resident / shape.block + 1) - reserved_per_block + 1;
  const unsigned granted = padded < 48 * 1024 ? padded : 48 * 1024;
  return granted > shape.staging_bytes ? granted : shape.staging_bytes;
}

constexpr unsigned grid_blocks(const Shape& shape, unsigned long long array_bytes,
                               unsigned blocks_per_wave) {
  const unsigned long long tiles = (array_bytes + shape.tile_bytes - 1) / shape.tile_bytes;
  // A grid past the limit of 2^31 - 1 makes the launch fail, where a smaller one would skip tiles.
  unsigned most = shape.waves == 0 ? 0xffffffff : shape.waves * blocks_per_wave;
  if (shape.most_blocks != 0 && shape.most_blocks < most) most = shape.most_blocks;
  return tiles * shape.rows < most ? static_cast<unsigned>(tiles * shape.rows) : most;
}
