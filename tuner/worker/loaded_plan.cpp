#include "tuner/worker/loaded_plan.hpp"

#include <fmt/format.h>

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
  const unsigned resident = blocks_per_sm * details.device.model.sm_count;
  const Extent grid = extent(planned.grid_on(resident));
  const std::uint64_t blocks = std::uint64_t{grid.x} * grid.y * grid.z;
  if (planned.cooperative && blocks > resident) {
    throw CudaError(CudaError::Cause::refused,
                    fmt::format("a cooperative grid of {} blocks, and this GPU holds {} at once",
                                blocks, resident));
  }
  return {planned,
          {kernel, grid, extent(planned.block), shared, planned.dependent, planned.cooperative},
          blocks_per_sm};
}

void* address_of(const Gpu& gpu, void* module, const PlannedSymbol& symbol) {
  const DeviceVariable variable = gpu.find_variable(module, symbol.name);
  if (variable.bytes == symbol.bytes) return variable.address;
  throw CudaError(CudaError::Cause::refused,
                  fmt::format("the constant {} has {} bytes in this config, and its data {}",
                              symbol.name, variable.bytes, symbol.bytes));
}

void enqueue_launch(const Gpu& gpu, const LoadedLaunch& loaded, const Call& call) {
  for (const auto& [array, bytes] : loaded.planned.zeroed) gpu.zero(call.arrays[array], bytes);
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

LoadedPlan LoadedPlan::with_symbols() const {
  const auto both = [plan = *this](const Call& call) {
    plan.set_symbols(call);
    plan.enqueue(call);
  };
  return {both, blocks_per_sm};
}

LoadedPlan load_plan(const Gpu& gpu, void* module, const Enrolment& enrolment) {
  const auto by_case = mapped(enrolment.launches, [&](const std::vector<PlannedLaunch>& launches) {
    return mapped(launches, [&](const auto& planned) { return load_launch(gpu, module, planned); });
  });
  const auto enqueue = [&gpu, by_case](const Call& call) {
    for (const LoadedLaunch& launch : by_case[call.check_case]) enqueue_launch(gpu, launch, call);
  };
  const auto addresses = mapped(
      enrolment.symbols, [&](const auto& symbol) { return address_of(gpu, module, symbol); });
  const auto set_symbols = [&gpu, addresses, symbols = enrolment.symbols](const Call& call) {
    for (std::size_t i = 0; i < symbols.size(); ++i)
      gpu.copy(addresses[i], call.arrays[symbols[i].array], symbols[i].bytes);
  };
  const bool fits = !contains(by_case.front(), 0, &LoadedLaunch::blocks_per_sm);
  return {enqueue, fits ? by_case.front()[enrolment.main].blocks_per_sm : 0, set_symbols};
}

}  // namespace vectune
