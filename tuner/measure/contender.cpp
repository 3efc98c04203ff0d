#include "tuner/measure/contender.hpp"

#include <algorithm>

namespace vectune {
namespace {

struct LoadedKernel {
  Kernel kernel;
  PlannedLaunch planned;
  unsigned shared_bytes = 0;
  int blocks_per_sm = 0;
};

}  // namespace

Contender built_in_contender(const Gpu& gpu, void* module, const Enrolment& enrolment) {
  const DeviceDetails& details = gpu.details();
  std::vector<LoadedKernel> kernels;
  for (const PlannedLaunch& planned : enrolment.launches) {
    const Kernel kernel = gpu.find_kernel(module, planned.entry);
    const unsigned shared =
        shared_bytes(planned.shape, details.shared_per_sm, details.shared_reserved_per_block);
    kernels.push_back(
        {kernel, planned, shared, gpu.blocks_per_sm(kernel, planned.shape.block, shared)});
  }
  const auto enqueue = [&gpu, kernels](const Operands& operands) {
    const auto& [workload, n] = operands.problem;
    void* argument = const_cast<std::uint64_t*>(operands.argument.data());
    for (const auto& [kernel, planned, shared, blocks_per_sm] : kernels) {
      const unsigned grid = grid_blocks(planned.shape, n * element_bytes(workload.dtype),
                                        blocks_per_sm * gpu.details().device.model.sm_count);
      gpu.launch_with({kernel, {grid}, {planned.shape.block}, shared, planned.dependent},
                      &argument);
    }
  };
  const bool fits = std::ranges::count(kernels, 0, &LoadedKernel::blocks_per_sm) == 0;
  return {enqueue, fits ? kernels[enrolment.main].blocks_per_sm : 0};
}

Contender fixed_contender(const Gpu& gpu, void* module, const Enrolment& enrolment) {
  const FixedLaunch& fixed = enrolment.fixed;
  const Launch launch{gpu.find_kernel(module, enrolment.entry),
                      {fixed.grid[0], fixed.grid[1], fixed.grid[2]},
                      {fixed.block[0], fixed.block[1], fixed.block[2]},
                      fixed.shared_bytes};
  gpu.allow_shared(launch.kernel, launch.shared_bytes);
  const auto enqueue = [&gpu, launch, fixed](const Operands& operands) {
    std::vector<std::uint64_t> words = fixed.words;
    std::vector<void*> addresses;
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (fixed.arrays[i] >= 0)
        words[i] = reinterpret_cast<std::uint64_t>(operands.arrays[fixed.arrays[i]]);
      addresses.push_back(&words[i]);
    }
    gpu.launch_with(launch, addresses.data());
  };
  return {enqueue, gpu.blocks_per_sm(launch.kernel, fixed.threads(), launch.shared_bytes)};
}

}  // namespace vectune
