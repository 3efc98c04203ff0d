#pragma once

#include "formats.cuh"

// One call of an exported function, and the arrays that it is given.

struct Array {
  const char* name;
  Format format;
  long long elements;
  bool read;  // With neither, it is a workspace.
  bool written;
  Data data;
  double tolerance = -1;  // If negative, results must be as exact as the program's operations.
  void* start = nullptr;
};

using Arrays = std::vector<Array>;
using Call = cudaError_t (*)(const Arrays& arrays, long long n, cudaStream_t stream);

struct Test {
  const char* name = "";
  long long n = 0;
  bool warm = false;
  Arrays arrays{};
  Call call = nullptr;

  // What is right: what the reference writes, or else what the program computes.
  Call reference = nullptr;
  Program program{};
  std::vector<int> in{};  // The array behind each of the program's inputs and outputs.
  std::vector<int> out{};
  Data special{};  // Subnormals, infinities and NaN too, where the op is exact for them.
};

inline Program program_of(const std::vector<Instruction>& code,
                          const std::vector<unsigned char>& results) {
  Program program{};
  for (const Instruction& step : code) program.code[program.length++] = step;
  for (const unsigned char slot : results) program.result[program.outputs++] = slot;
  return program;
}

inline void require(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return;
  std::printf("FAILED: %s: %s\n", what, cudaGetErrorString(error));
  std::exit(1);
}

__host__ __device__ inline Word guard_pattern(Format format) {
  return 0x5a5a5a5a5a5a5a5aull >> (64 - 8 * format.bytes);
}

// What element `i` holds before a call. An output's is poison: a NaN that no arithmetic makes.
__host__ __device__ inline Word before(const Array& array, int index, long long i) {
  const Format format = array.format;
  if (i < 0 || i >= array.elements) return guard_pattern(format);
  if (array.read) return input_at(format, array.data, index, i);
  return guard_pattern(format) | (format.fraction_bits == 0 ? 1 : infinity_bits(format));
}

// The kernels here go over an array and its guards with this grid.
constexpr int sweep_blocks = 1024;
constexpr int sweep_threads = 256;

__global__ void fill_array(const Array array, int index) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x - guard_elements;
       i < array.elements + guard_elements; i += gridDim.x * blockDim.x) {
    write_element(array.start, array.format, i, before(array, index, i));
  }
}

// Filled arrays on the device, for as long as it lives.
struct Allocation {
  Arrays arrays;

  explicit Allocation(const Arrays& wanted) : arrays(wanted) {
    for (int k = 0; k < static_cast<int>(arrays.size()); ++k) {
      Array& array = arrays[k];
      char* memory = nullptr;
      require(cudaMalloc(&memory, (array.elements + 2 * guard_elements) * array.format.bytes),
              "allocating");
      array.start = memory + guard_elements * array.format.bytes;
      fill_array<<<sweep_blocks, sweep_threads>>>(array, k);
    }
    require(cudaDeviceSynchronize(), "filling the arrays");
  }
  Allocation(const Allocation&) = delete;
  ~Allocation() {
    for (const Array& array : arrays)
      cudaFree(static_cast<char*>(array.start) - guard_elements * array.format.bytes);
  }
};
