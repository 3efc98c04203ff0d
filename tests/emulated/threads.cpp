#include <ucontext.h>

#include <csetjmp>
#include <cstring>

#include "tests/emulated/emulator.hpp"

namespace emulator {

uint3 thread_index, block_index;
dim3 block_size, grid_size;
bool last_goes_first;

namespace {

constexpr unsigned most_threads = 1024;

// Only a fiber's first start uses ucontext, whose every switch is a system call.
struct Fiber {
  std::jmp_buf place;
  bool started;
  bool busy;
};

struct Barrier {
  unsigned arrived;
  unsigned round;
};

struct Block {
  Barrier all;
  Barrier warps[most_threads / 32];
  bool votes[2];
  double lanes[2][most_threads];
};

Fiber fibers[most_threads];
alignas(16) char stacks[most_threads][64 << 10];
std::jmp_buf scheduler;
Block block;
std::size_t progress;
void (*kernel)(const void*);
const void* kernel_context;

[[noreturn]] void serve() {
  for (;;) {
    kernel(kernel_context);
    fibers[thread_index.x].busy = false;
    ++progress;
    yield();
  }
}

void resume(unsigned thread) {
  thread_index.x = thread;
  if (_setjmp(scheduler) != 0) return;
  Fiber& fiber = fibers[thread_index.x];
  if (fiber.started) _longjmp(fiber.place, 1);
  fiber.started = true;
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = {.ss_sp = stacks[thread_index.x], .ss_size = sizeof stacks[0]};
  makecontext(&start, serve, 0);
  setcontext(&start);
}

unsigned in_order(unsigned i, unsigned count) { return last_goes_first ? count - 1 - i : i; }

void run_block() {
  block.all = {};
  for (Barrier& warp : block.warps) warp = {};
  for (unsigned i = 0; i < block_size.x; ++i) fibers[i].busy = true;
  for (bool busy = true; busy;) {
    const std::size_t before = progress;
    busy = false;
    for (unsigned i = 0; i < block_size.x; ++i) {
      const unsigned thread = in_order(i, block_size.x);
      if (fibers[thread].busy) resume(thread);
      busy |= fibers[thread].busy;
    }
    if (progress == before) fail("deadlock: every thread waits");
  }
  retire_block();
}

void arrive_and_wait(Barrier& barrier, unsigned threads) {
  const unsigned round = barrier.round;
  ++progress;
  if (++barrier.arrived == threads) barrier = {.round = round + 1};
  do {
    yield();  // The last to arrive too, so that the threads go on in their order.
  } while (barrier.round == round);
  ++progress;
}

}  // namespace

void yield() {
  if (_setjmp(fibers[thread_index.x].place) == 0) _longjmp(scheduler, 1);
}

// Votes and lanes have two sides, since a thread can be a round ahead of another.
bool synchronize_block(bool vote) {
  bool& any = block.votes[block.all.round % 2];
  any = vote || (block.all.arrived > 0 && any);
  arrive_and_wait(block.all, block_size.x);
  return any;
}

double shuffle_xor(unsigned mask, double value, int lanes) {
  if (mask != ~0u) fail("the emulator shuffles only whole warps");
  Barrier& warp = block.warps[thread_index.x / 32];
  double* values = block.lanes[warp.round % 2];
  values[thread_index.x] = value;
  arrive_and_wait(warp, 32);
  return values[thread_index.x ^ lanes];
}

cudaError_t run_grid(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                     const void* context) {
  grid_size = config.gridDim;
  block_size = config.blockDim;
  if (grid_size.x == 0 || block_size.x == 0 || block_size.x > most_threads ||
      config.dynamicSmemBytes > 48 << 10) {
    return cudaErrorInvalidConfiguration;
  }
  kernel = thread;
  kernel_context = context;
  for (unsigned i = 0; i < grid_size.x; ++i) {
    block_index.x = in_order(i, grid_size.x);
    allocate_shared(config.dynamicSmemBytes);
    run_block();
  }
  return cudaSuccess;
}

}  // namespace emulator

// The runtime's calls. A wave is two blocks, so that small arrays make a grid stride.

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int) {
  switch (attr) {
    case cudaDevAttrMultiProcessorCount:
      *value = 2;
      return cudaSuccess;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      *value = 228 << 10;
      return cudaSuccess;
    case cudaDevAttrReservedSharedMemoryPerBlock:
      *value = 1 << 10;
      return cudaSuccess;
    default:
      emulator::fail("the emulator lacks device attribute %d", attr);
  }
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void*) {
  *attr = {};
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int,
                                                                   size_t, unsigned) {
  *blocks = 1;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* start, int value, size_t count, cudaStream_t) {
  using namespace emulator;
  const auto address = reinterpret_cast<std::uint64_t>(start);
  std::memset(checked(Space::global, address, count, 1, Access::write), value, count);
  return cudaSuccess;
}
