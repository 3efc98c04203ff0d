#pragma once

#include <array>
#include <memory>
#include <stdexcept>

#include "values.cuh"

/// A subject did something wrong. The GPU is still usable.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws a plain runtime_error: after a CUDA error the context may be gone.
void must(cudaError_t error);

using Memory = std::unique_ptr<char, cudaError_t (*)(void*)>;
Memory allocate(size_t bytes);

using Offsets = std::array<int, 3>;  ///< Of a, b and c, in elements.

/// One call. Its inputs follow from the seed, so it can be verified with no copy of them.
struct Case {
  Dtype dtype;
  char *a, *b, *c;
  long long n;
  int guard;  ///< Elements on both sides of each array that must not change.
  unsigned seed;
  int steps = 1;  ///< Calls in a chain: c = a + b, a = c + b, c = a + b and so on. Odd.
};

/// How the kernel that writes a case's inputs behaves.
struct Producer {
  unsigned delay_us = 0;
  bool triggers_early = false;  ///< Lets dependent kernels start before it has written anything.
};

/// Three arrays and a side stream. Cases are queued and verified on the GPU, and `finish` tells.
class Rig {
 public:
  explicit Rig(size_t array_bytes);
  ~Rig();
  Rig(const Rig&) = delete;

  cudaStream_t stream() const { return stream_; }
  long long cases() const { return cases_; }

  /// A case in the rig's arrays, with a seed that no earlier case had.
  Case place(Dtype dtype, long long n, Offsets offsets = {});

  /// Writes the inputs, the guards, and an output that is wrong everywhere.
  void prepare(const Case& job, Producer producer = {});
  void call(const Subject& subject, const Case& job);
  void verify(const Case& job);
  void run(const Subject& subject, const Case& job, Producer producer = {});

  /// Waits for the stream, and throws the first Failure since the last call.
  void finish();

 private:
  size_t array_bytes_;
  std::array<Memory, 3> arrays_;
  Memory finding_;
  cudaStream_t stream_ = nullptr;
  unsigned seed_ = 0;
  long long cases_ = 0;
};

/// What `enqueue` puts on the stream, captured and not run.
class Graph {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& enqueue);
  ~Graph();
  Graph(const Graph&) = delete;

  size_t nodes() const;
  void replay();

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};
