// A GPU on the CPU, with as much of CUDA as the templates use. Whatever breaks one of its rules
// ends the process with a message.

#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace emulator {

/// What a failure names.
extern std::string case_line;
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

// Memory. Each region lies far from the others, and its bounds hold to the byte.

enum class Access { read, write };
enum class Space { global, shared };

constexpr int global_regions = 8;
constexpr int most_blocks_in_cluster = 8;
extern char* shared_memory;  ///< The running block's.

/// Replaces a region with garbage that starts `offset` bytes after a multiple of 256.
char* allocate(int region, std::size_t offset, std::size_t bytes, Access allowed);
/// For the block of that rank in its cluster.
void allocate_shared(unsigned rank, std::size_t bytes);
char* shared_memory_of(unsigned rank);
char* checked(Space space, std::uint64_t address, std::size_t bytes, std::size_t alignment,
              Access access);

// Threads. Clusters run in turn, and a thread runs until it has to wait.

extern uint3 thread_index, block_index;
extern dim3 block_size, grid_size;
extern std::size_t allowed_shared_bytes;
extern unsigned cluster_size;  ///< Of the next launch.
constexpr unsigned most_fibers = 4096;
extern unsigned fiber_index;  ///< Of the running thread in its cluster.
extern int ptx_version;       ///< That kernels are said to be built for.
/// Whether the last block and its last thread go first.
extern bool last_goes_first;

cudaError_t run_grid(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                     const void* context);
/// Lets the block's other threads run, for a thread that cannot go on.
void yield();
bool synchronize_block(bool vote);
double shuffle_xor(unsigned mask, double value, int lanes);
void arrive_in_cluster();
void wait_in_cluster();
/// Fails unless the block is known to have started, and has not ended.
void* in_other_block(const void* place, unsigned rank);

// Inline PTX.

extern std::size_t prefetches;

/// An input operand is its bits, and an output is the address of its 32 bits.
void execute(const char* instruction, const std::uint64_t* operands);
/// Fails if a block has left a copy in flight.
void retire_cluster();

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
