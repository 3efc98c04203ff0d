#pragma once

#include "own_data.cuh"
#include "quantities.cuh"

// One call of an exported function, and the arrays that it is given.

struct Array : ProbeArray {
  const char* name;
  long long stride = 0;                      // If the function takes one.
  std::vector<std::shared_ptr<void>> files;  // The memory behind `source` and `expected`.

  // One that is neither read nor written is a workspace.
  Array(const char* its_name, unsigned char its_number, Format its_format, long long length,
        bool is_read, bool is_written, Data its_data)
      : ProbeArray{}, name(its_name) {
    number = its_number;
    format = its_format;
    elements = length;
    read = is_read;
    written = is_written;
    data = its_data;
  }
};

using Arrays = std::vector<Array>;
using Extents = std::vector<long long>;
using Call = std::function<cudaError_t(const Arrays& arrays, cudaStream_t stream)>;

// An exported function.
struct Entry {
  Call call{};
  std::vector<Call> setters{};  // Of its constants.
  long long workspace = 0;      // The elements of the last array, if that is one.
};

struct Test {
  const char* name = "";
  Extents shape{};
  bool warm = false;
  Arrays arrays{};
  Entry tested{};

  // What is right: what a file holds, what the reference writes, or what the program computes.
  Entry reference{};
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

// The kernels here go over an array and its guards with this grid.
constexpr int sweep_blocks = 1024;
constexpr int sweep_threads = 256;

__global__ void fill_array(const ProbeArray array) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x - guard_elements;
       i < array.elements + guard_elements; i += gridDim.x * blockDim.x) {
    write_element(array.start, array.format, i, held(array, i));
  }
}

// Filled arrays on the device, for as long as it lives.
struct Allocation {
  Arrays arrays;

  explicit Allocation(const Arrays& wanted) : arrays(wanted) {
    for (Array& array : arrays) {
      char* memory = nullptr;
      require(cudaMalloc(&memory, (array.elements + 2 * guard_elements) * array.format.bytes),
              "allocating");
      array.start = memory + guard_elements * array.format.bytes;
      fill_array<<<sweep_blocks, sweep_threads>>>(array);
    }
    require(cudaDeviceSynchronize(), "filling the arrays");
  }
  Allocation(const Allocation&) = delete;
  ~Allocation() {
    for (const Array& array : arrays)
      cudaFree(static_cast<char*>(array.start) - guard_elements * array.format.bytes);
  }
};
