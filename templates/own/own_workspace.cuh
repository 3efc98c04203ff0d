#pragma once

#include "own_launch.cuh"

// What a scratch array takes of a workspace, whose alignment the next one keeps.
template <class Element>
constexpr Number room(Number elements) {
  return cdiv(elements * static_cast<long long>(sizeof(Element)), 256) * 256;
}

inline size_t largest(std::initializer_list<Number> rooms) {
  long long most = 0;
  for (const Number each : rooms) most = each.exists ? max(most, each.value) : most;
  return static_cast<size_t>(most);
}

// Hands out scratch arrays, or null for one that cannot be had.
struct Workspace {
  void* rest;

  template <class Element>
  Element* take(Number elements) {
    if (rest == nullptr || !holds(room<Element>(elements) > 0)) return nullptr;
    const auto array = static_cast<Element*>(rest);
    rest = static_cast<char*>(rest) + room<Element>(elements).value;
    return array;
  }
};

template <class Element>
auto zero_fill(Element* array, Number elements) {
  const auto start = [=](cudaStream_t stream) {
    return cudaMemsetAsync(array, 0, static_cast<size_t>(elements.value) * sizeof(Element), stream);
  };
  return Step<decltype(start)>{cudaSuccess, start};
}
