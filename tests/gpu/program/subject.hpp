#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <string>
#include <vector>

enum class Dtype { f16, bf16, f32, f64, i32 };

/// One exported function, with its element type erased. Only the exports are built with the flags
/// under test, so those flags cannot bend the reference too.
struct Subject {
  std::string name;
  Dtype dtype;
  bool tuned;  ///< Dispatches by size, as opposed to running one config.
  std::function<cudaError_t(const void*, const void*, void*, size_t, cudaStream_t)> add;
};

inline std::vector<Subject>& subjects() {
  static std::vector<Subject> all;
  return all;
}

template <class T>
bool enrol(const char* name, Dtype dtype, bool tuned,
           cudaError_t (*add)(const T*, const T*, T*, size_t, cudaStream_t)) {
  subjects().push_back(
      {name, dtype, tuned, [add](const void* a, const void* b, void* c, size_t n, cudaStream_t s) {
         return add(static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(c), n, s);
       }});
  return true;
}
