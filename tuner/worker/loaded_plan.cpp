#include "tuner/worker/loaded_plan.hpp"

namespace vectune {
namespace {

/// A launch on this GPU.
struct LoadedLaunch {
  PlannedLaunch planned;
  Launch launch;
  int blocks_per_sm = 0;
};

LoadedLaunch load_launch(const Gpu& gpu, void* module, const PlannedLaunch& planned) {
  const DeviceDetails& details = gpu.details();
  const Kernel kernel = gpu.find_kernel(module, planned.entry);
  const unsigned shared = planned.is_tiled ? shared_bytes(planned.shape, details.shared_per_sm,
                                                          details.shared_reserved_per_block)
                                           : planned.shared_bytes;
  gpu.allow_shared(kernel, shared);
  const int blocks_per_sm = gpu.blocks_per_sm(kernel, planned.threads(), shared);
  const auto extent = [](const PlannedLaunch::Dimensions& sizes) {
    return Extent{sizes[0], sizes[1], sizes[2]};
  };
  const Extent grid = extent(planned.grid_on(blocks_per_sm * details.device.model.sm_count));
  return {planned, {kernel, grid, extent(planned.block), shared, planned.dependent}, blocks_per_sm};
}

void enqueue_launch(const Gpu& gpu, const LoadedLaunch& loaded, const Call& call) {
  std::vector<std::uint64_t> words = loaded.planned.words;
  std::vector<void*> addresses;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const int array = loaded.planned.arrays[i]; array >= 0)
      words[i] = reinterpret_cast<std::uint64_t>(call.arrays[array]);
    addresses.push_back(&words[i]);
  }
  gpu.launch_with(loaded.launch, addresses.data());
}

}  // namespace

LoadedPlan load_plan(const Gpu& gpu, void* module, const Enrolment& enrolment) {
  const auto by_case = mapped(enrolment.launches, [&](const std::vector<PlannedLaunch>& launches) {
    return mapped(launches, [&](const auto& planned) { return load_launch(gpu, module, planned); });
  });
  const auto enqueue = [&gpu, by_case](const Call& call) {
    for (const LoadedLaunch& launch : by_case[call.check_case]) enqueue_launch(gpu, launch, call);
  };
  const bool fits = !contains(by_case.front(), 0, &LoadedLaunch::blocks_per_sm);
  return {enqueue, fits ? by_case.front()[enrolment.main].blocks_per_sm : 0};
}

}  // namespace vectune
