#include <ucontext.h>

#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tests/emulated/emulator.hpp"

namespace emulator {

std::string case_line;
uint3 thread_index, block_index;
dim3 block_size, grid_size;
unsigned cluster_size = 1, fiber_index;
int ptx_version;
bool last_goes_first;
std::size_t allowed_shared_bytes = 48 << 10;

namespace {

constexpr unsigned most_threads = 1024;

// Only a fiber's first start uses ucontext, whose every switch is a system call.
struct Fiber {
  std::jmp_buf place;
  bool started;
  bool busy;
  unsigned awaited_round;  // Of the cluster's barrier.
};

struct Barrier {
  unsigned arrived;
  unsigned round;
};

struct Block {
  Barrier all;
  Barrier warps[most_threads / 32];
  unsigned ended[most_threads / 32];  // Of each warp's threads. A shuffle does not wait for them.
  bool votes[2];
  double lanes[2][most_threads];
};

Fiber fibers[most_fibers];
alignas(16) char stacks[most_fibers][64 << 10];
std::jmp_buf scheduler;
Block blocks[most_blocks_in_cluster];
Barrier cluster_barrier;
unsigned first_block;
std::size_t progress;
void (*kernel)(const void*);
const void* kernel_context;

Block& own_block() { return blocks[fiber_index / block_size.x]; }

void release_if_full(Barrier& barrier, unsigned threads) {
  if (barrier.arrived == threads) barrier = {.round = barrier.round + 1};
}

[[noreturn]] void serve() {
  for (;;) {
    kernel(kernel_context);
    fibers[fiber_index].busy = false;
    const unsigned warp = thread_index.x / 32;
    release_if_full(own_block().warps[warp], 32 - ++own_block().ended[warp]);
    ++progress;
    yield();
  }
}

void resume(unsigned index) {
  fiber_index = index;
  thread_index.x = index % block_size.x;
  block_index.x = first_block + index / block_size.x;
  shared_memory = shared_memory_of(index / block_size.x);
  if (_setjmp(scheduler) != 0) return;
  Fiber& fiber = fibers[fiber_index];
  if (fiber.started) _longjmp(fiber.place, 1);
  fiber.started = true;
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = {.ss_sp = stacks[fiber_index], .ss_size = sizeof stacks[0]};
  makecontext(&start, serve, 0);
  setcontext(&start);
}

unsigned in_order(unsigned i, unsigned count) { return last_goes_first ? count - 1 - i : i; }

void run_cluster(std::size_t shared_bytes) {
  cluster_barrier = {};
  for (unsigned rank = 0; rank < cluster_size; ++rank) {
    allocate_shared(rank, shared_bytes);
    blocks[rank].all = {};
    for (Barrier& warp : blocks[rank].warps) warp = {};
    for (unsigned& ended : blocks[rank].ended) ended = 0;
  }
  const unsigned count = cluster_size * block_size.x;
  for (unsigned i = 0; i < count; ++i) fibers[i].busy = true, fibers[i].awaited_round = 0;
  for (bool busy = true; busy;) {
    const std::size_t before = progress;
    busy = false;
    for (unsigned i = 0; i < count; ++i) {
      const unsigned index = in_order(i, count);
      if (fibers[index].busy) resume(index);
      busy |= fibers[index].busy;
    }
    if (progress == before) fail("deadlock: every thread waits");
  }
  retire_cluster();
}

void arrive_and_wait(Barrier& barrier, unsigned threads) {
  const unsigned round = barrier.round;
  ++progress;
  ++barrier.arrived;
  release_if_full(barrier, threads);
  do {
    yield();  // The last to arrive too, so that the threads go on in their order.
  } while (barrier.round == round);
  ++progress;
}

}  // namespace

void fail(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fprintf(stderr, "\n  last ran: thread %u of block %u of %u\n  case: %s\n", thread_index.x,
               block_index.x, grid_size.x, case_line.c_str());
  std::_Exit(1);
}

void yield() {
  if (_setjmp(fibers[fiber_index].place) == 0) _longjmp(scheduler, 1);
}

// Votes and lanes have two sides, since a thread can be a round ahead of another.
bool synchronize_block(bool vote) {
  Block& block = own_block();
  bool& any = block.votes[block.all.round % 2];
  any = vote || (block.all.arrived > 0 && any);
  arrive_and_wait(block.all, block_size.x);
  return any;
}

double shuffle_xor(unsigned mask, double value, int lanes) {
  if (mask != ~0u) fail("the emulator shuffles only whole warps");
  Block& block = own_block();
  Barrier& warp = block.warps[thread_index.x / 32];
  double* values = block.lanes[warp.round % 2];
  values[thread_index.x] = value;
  arrive_and_wait(warp, 32 - block.ended[thread_index.x / 32]);
  return values[thread_index.x ^ lanes];
}

void arrive_in_cluster() {
  if (fibers[fiber_index].awaited_round != cluster_barrier.round)
    fail("a thread arrives twice at the cluster's barrier with no wait between");
  ++progress;
  ++cluster_barrier.arrived;
  release_if_full(cluster_barrier, cluster_size * block_size.x);
}

void wait_in_cluster() {
  do {
    yield();
  } while (cluster_barrier.round == fibers[fiber_index].awaited_round);
  ++fibers[fiber_index].awaited_round;
  ++progress;
}

void* in_other_block(const void* place, unsigned rank) {
  if (rank >= cluster_size) fail("the cluster has no block %u", rank);
  if (fibers[fiber_index].awaited_round == 0) fail("the other block may not have started");
  if (!fibers[std::size_t{rank} * block_size.x].busy) fail("the other block has ended");
  return shared_memory_of(rank) + (static_cast<const char*>(place) - shared_memory);
}

cudaError_t run_grid(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                     const void* context) {
  grid_size = config.gridDim;
  block_size = config.blockDim;
  if (grid_size.x == 0 || grid_size.x % cluster_size != 0 || block_size.x == 0 ||
      block_size.x > most_threads || config.dynamicSmemBytes > allowed_shared_bytes) {
    return cudaErrorInvalidConfiguration;
  }
  if (cluster_size * block_size.x > most_fibers) fail("the emulator has too few fibers");
  kernel = thread;
  kernel_context = context;
  const unsigned clusters = grid_size.x / cluster_size;
  for (unsigned i = 0; i < clusters; ++i) {
    first_block = in_order(i, clusters) * cluster_size;
    run_cluster(config.dynamicSmemBytes);
  }
  return cudaSuccess;
}

}  // namespace emulator
