// A GPU on the CPU, with as much of CUDA as the templates use. Whatever breaks one of its rules
// ends the process with a message.

#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace emulator {

[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

// Memory. Each region lies far from the others, and its bounds hold to the byte.

enum class Access { read, write };
enum class Space { global, shared };

constexpr int global_regions = 8;
extern char* const shared_memory;

/// Replaces a region with garbage that starts `offset` bytes after a multiple of 256.
char* allocate(int region, std::size_t offset, std::size_t bytes, Access allowed);
void allocate_shared(std::size_t bytes);
char* checked(Space space, std::uint64_t address, std::size_t bytes, std::size_t alignment,
              Access access);

// Threads. Blocks run in turn, and a thread runs until it has to wait.

extern uint3 thread_index, block_index;
extern dim3 block_size, grid_size;
/// Whether the last block and its last thread go first.
extern bool last_goes_first;

cudaError_t run_grid(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                     const void* context);
/// Lets the block's other threads run, for a thread that cannot go on.
void yield();
bool synchronize_block(bool vote);
double shuffle_xor(unsigned mask, double value, int lanes);

// Inline PTX.

extern std::size_t prefetches;

/// An input operand is its bits, and an output is the address of its 32 bits.
void execute(const char* instruction, const std::uint64_t* operands);
/// Fails if the block has left a copy in flight.
void retire_block();

// What the generated source defines for each exported function.

struct Call {
  void* in[global_regions];
  void* out[global_regions];
  std::size_t n;
  void* workspace;
};

struct Export {
  cudaError_t (*call)(const Call&);
  std::size_t (*workspace_bytes)(std::size_t n);
};

extern const Export exports[];

}  // namespace emulator
