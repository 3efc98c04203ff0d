#include "tuner/measure/contender.hpp"

namespace vectune {

void Contender::enqueue(const Gpu& gpu, const Operands& operands) const {
  const auto& [workload, n] = operands.problem;
  void* argument = const_cast<std::uint64_t*>(operands.argument.data());
  for (const auto& [kernel, planned, shared, blocks_per_sm] : kernels) {
    const unsigned grid = grid_blocks(planned.shape, n * element_bytes(workload.dtype),
                                      blocks_per_sm * gpu.details().device.model.sm_count);
    gpu.launch_with({kernel, grid, planned.shape.block, shared, planned.dependent}, &argument);
  }
}

}  // namespace vectune
