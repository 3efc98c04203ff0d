#pragma once

#include "own_number.cuh"

// What a quantity or a constraint may ask of the current device.

inline cudaError_t ask(cudaDeviceAttr attribute, Number& answer) {
  int device = 0, value = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (!error) error = cudaDeviceGetAttribute(&value, attribute, device);
  answer = value;
  return error;
}

inline cudaError_t ask_sms(Number& sms) { return ask(cudaDevAttrMultiProcessorCount, sms); }

inline cudaError_t ask_arch(Number& arch) {
  Number minor;
  cudaError_t error = ask(cudaDevAttrComputeCapabilityMajor, arch);
  if (!error) error = ask(cudaDevAttrComputeCapabilityMinor, minor);
  arch = 10 * arch + minor;
  return error;
}
