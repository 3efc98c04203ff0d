#pragma once

// An array that may be empty.
template <class T, int Count>
using List = T[Count > 0 ? Count : 1];

// Where an op's inputs lie.
enum class Layout {
  separate,     // Each at its own pointer.
  planar,       // One after the other, from the one pointer.
  interleaved,  // 128 bytes of each in turn, from the one pointer.
};

// The argument of every kernel.
template <class Op>
struct Arrays {
  using Element = typename Op::Type::Element;

  List<const Element*, Op::layout == Layout::separate ? Op::inputs : 1> in;
  Element* out[Op::outputs];
  size_t n;
  void* workspace;
  List<typename Op::Type::Real, Op::scalars> scalar;
};

// The i-th `T` of input `k`, where a `T` is an element or a vector.
template <class T, class Op>
__device__ __forceinline__ const T* input(const Arrays<Op>& v, int k, size_t i) {
  if constexpr (Op::layout == Layout::separate) {
    return reinterpret_cast<const T*>(v.in[k]) + i;
  } else if constexpr (Op::layout == Layout::planar) {
    return reinterpret_cast<const T*>(v.in[0] + k * v.n) + i;
  } else {
    constexpr unsigned piece = 128 / sizeof(T);
    return reinterpret_cast<const T*>(v.in[0]) + (i / piece * Op::inputs + k) * piece + i % piece;
  }
}

template <class T, class Op>
__device__ __forceinline__ T* output(const Arrays<Op>& v, int k, size_t i) {
  return reinterpret_cast<T*>(v.out[k]) + i;
}
