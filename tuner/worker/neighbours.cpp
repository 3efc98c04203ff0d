#include "tuner/worker/neighbours.hpp"

namespace vectune {
namespace {

constexpr unsigned neighbour_block = 256;
constexpr unsigned* no_sink = nullptr;

std::size_t vectors_in(const ProbeArray& array) { return array.elements * array.format.bytes / 16; }

Launch launch_for(Kernel kernel, std::size_t threads) {
  return {kernel, {static_cast<unsigned>(threads / neighbour_block + 1)}, {neighbour_block}};
}

}  // namespace

Neighbours::Neighbours(const Gpu& gpu, void* timers)
    : gpu_(gpu),
      overwrite_l2_(gpu.find_kernel(timers, "overwrite_l2")),
      read_l2_(gpu.find_kernel(timers, "read_l2")),
      write_input_(gpu.find_kernel(timers, "write_input")),
      rewrite_input_(gpu.find_kernel(timers, "rewrite_input")),
      read_output_(gpu.find_kernel(timers, "read_output")),
      scratch_(gpu.allocate(flush_bytes(gpu.details().device))) {}

void Neighbours::enqueue(Prelude prelude) const {
  const std::size_t vectors = flush_bytes(gpu_.details().device) / 16;
  if (prelude == Prelude::overwrite_l2)
    gpu_.launch(launch_for(overwrite_l2_, vectors / 4), scratch_.get(),
                static_cast<unsigned>(vectors));
  if (prelude == Prelude::read_l2)
    gpu_.launch(launch_for(read_l2_, vectors / 4), scratch_.get(), vectors, no_sink);
}

/// Values from the range that the array was filled from. Summable data has none, and gets any
/// finite values. A user's data is written back as it is.
void Neighbours::produce(const ProbeArray& array) const {
  if (array.source != nullptr || array.pattern.kind != Pattern::Kind::none) {
    gpu_.launch(launch_for(rewrite_input_, vectors_in(array)), array.start, vectors_in(array),
                array.start);
    return;
  }
  const int bits = 8 * array.format.bytes;
  const Word element = ~Word{0} >> (64 - bits);
  const Word lanes = ~Word{0} / element;
  const Word keep = array.data.telescoping ? element ^ Word { 1 } << (bits - 2) : array.data.keep;
  gpu_.launch(launch_for(write_input_, vectors_in(array)), array.start, vectors_in(array),
              keep * lanes, array.data.set * lanes);
}

void Neighbours::enqueue(const LoadedPlan& plan, const Call& call, const Sampling& sampling) const {
  if (sampling.produced >= 0) produce(call.views[sampling.produced]);
  plan.enqueue(call);
  if (sampling.consumed < 0) return;
  const ProbeArray& array = call.views[sampling.consumed];
  gpu_.launch(launch_for(read_output_, vectors_in(array)), array.start, vectors_in(array), no_sink);
}

}  // namespace vectune
