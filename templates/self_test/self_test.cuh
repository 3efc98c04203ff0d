#pragma once

#include "test_time.cuh"

// The program, which follows test_check.cuh, test_rows.cuh or test_own.cuh.

// "1000000", "1e6" or "2^20". Anything else gives 0.
inline long long parse_size(const char* text) {
  char* end = nullptr;
  double size = std::strtod(text, &end);
  if (*end == '^' && end[1] != '\0') size = std::pow(size, std::strtod(end + 1, &end));
  const bool is_size = *end == '\0' && size >= 1 && size <= 0x1p48 && size == std::floor(size);
  return is_size ? static_cast<long long>(size) : 0;
}

// A size for each axis, such as "8x2^10". Anything else gives none.
inline Extents parse_shape(std::string text, size_t axes) {
  Extents shape;
  double product = 1;
  while (shape.size() < axes) {
    const size_t end = shape.size() + 1 < axes ? text.find('x') : text.size();
    if (end == text.npos) return {};
    shape.push_back(parse_size(text.substr(0, end).c_str()));
    product *= static_cast<double>(shape.back());
    text.erase(0, end + 1);
  }
  return product >= 1 && product <= 0x1p48 ? shape : Extents();
}

// Says what the GPU is, and whether the build suits it.
inline bool find_gpu(cudaDeviceProp& device) {
  if (const cudaError_t error = cudaGetDeviceProperties(&device, 0)) {
    std::fprintf(stderr, "error: the self-test found no usable GPU: %s\n",
                 cudaGetErrorString(error));
    return false;
  }
  const int arch = 10 * device.major + device.minor;
  cudaFuncAttributes built{};
  if (const cudaError_t error = cudaFuncGetAttributes(&built, fill_array)) {
    std::fprintf(stderr, "error: this build cannot run on the %s (%s): build with -arch=sm_%d\n",
                 device.name, cudaGetErrorString(error), arch);
    return false;
  }
  if (built.ptxVersion != arch) {
    std::fprintf(stderr, "warning: built for sm_%d, which can cost speed: build with -arch=sm_%d\n",
                 built.ptxVersion, arch);
  }
  std::printf("%s, sm_%d, nvcc %d.%d\n", device.name, arch, __CUDACC_VER_MAJOR__,
              __CUDACC_VER_MINOR__);
  return true;
}

// With no timer, it only checks, and on special values.
inline bool run_test(Test test, const char* axes, const Timer* timer) {
  if (!timer && test.special.keep != 0) {
    for (Array& array : test.arrays) array.data = test.special;
  }
  std::string shape;
  for (const long long size : test.shape)
    shape += (shape.empty() ? "" : "x") + std::to_string(size);
  std::printf("%-20s %s = %-11s ", test.name, axes, shape.c_str());
  std::fflush(stdout);
  const Allocation memory(test.arrays);
  const std::string fault = check(test, memory.arrays, !timer);
  if (!fault.empty()) {
    std::printf("FAILED: %s\n", fault.c_str());
  } else if (!timer) {
    std::printf("ok\n");
  } else {
    const std::vector<double> us = timer->samples(test, memory.arrays);
    const double median = us[us.size() / 2];
    std::printf("ok  %s %9.2f us (middle half %.2f to %.2f)  %.1f GB/s\n",
                test.warm ? "warm" : "cold", median, us[us.size() / 4], us[us.size() * 3 / 4],
                bytes_moved(test.arrays) / median / 1000);
  }
  return fault.empty();
}

// The program's exit status. `axes` is "n" or such as "rows x cols". `ragged_n` is one more
// extent of the first axis to check, unless it is 0.
inline int run_tests(int argc, char** argv, const char* axes, std::vector<Extents> shapes,
                     long long ragged_n, const std::vector<Test (*)(const Extents&)>& tests) {
  const auto count = static_cast<size_t>(std::count(axes, axes + std::strlen(axes), ' ') / 2 + 1);
  if (argc > 1) shapes.clear();
  for (int i = 1; i < argc; ++i) shapes.push_back(parse_shape(argv[i], count));
  if (shapes.empty() || std::count(shapes.begin(), shapes.end(), Extents()) > 0) {
    std::fprintf(stderr, "usage: %s [%s]..., with sizes such as 1000000, 1e6 or 2^20%s\n", argv[0],
                 axes, count > 1 ? ", and no spaces in a shape" : "");
    return 2;
  }
#ifdef __CUDACC_DEBUG__
  std::fprintf(stderr, "warning: built with -G, which turns optimization off: use -lineinfo\n");
#endif
  cudaDeviceProp device{};
  if (!find_gpu(device)) return 4;

  const Timer timer(device);
  int failures = 0;
  for (const auto test_at : tests) {
    Extents ragged = shapes.back();
    ragged.front() = ragged_n;
    if (ragged_n > 0) failures += !run_test(test_at(ragged), axes, nullptr);
    for (const Extents& shape : shapes) failures += !run_test(test_at(shape), axes, &timer);
  }
  std::puts(failures == 0 ? "PASSED" : "FAILED");
  return failures == 0 ? 0 : 1;
}
