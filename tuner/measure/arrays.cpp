#include "tuner/measure/arrays.hpp"

#include "tuner/measure/checker.hpp"

namespace vectune {

Arrays::Arrays(const Gpu& gpu, std::uint64_t n, int element_bytes) {
  operands_.n = n;
  for (void** array : {&operands_.a, &operands_.b, &operands_.c}) {
    const Handle& memory = memory_.emplace_back(gpu.allocate(footprint(n, element_bytes) / 3));
    *array = static_cast<char*>(memory.get()) + guard_elements * element_bytes;
  }
}

std::uint64_t Arrays::footprint(std::uint64_t n, int element_bytes) {
  return 3 * (n + 2 * guard_elements) * element_bytes;
}

void Contender::enqueue(const Gpu& gpu, const Operands& operands) const {
  const unsigned grid = grid_blocks(shape, operands.n * element_bytes, blocks_per_wave);
  gpu.launch({kernel, grid, shape.block, shared_bytes, dependent}, operands.a, operands.b,
             operands.c, operands.n);
}

}  // namespace vectune
