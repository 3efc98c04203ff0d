#pragma once

template <int Bytes>
struct alignas(Bytes) Vector {
  unsigned word[Bytes / 4];

  // As an array of 4-byte or 8-byte packs.
  template <class Pack>
  __device__ __forceinline__ Pack get(unsigned i) const {
    if constexpr (sizeof(Pack) == 8) {
      return Pack{word[2 * i + 1]} << 32 | word[2 * i];
    } else {
      return word[i];
    }
  }
  template <class Pack>
  __device__ __forceinline__ void set(unsigned i, Pack pack) {
    if constexpr (sizeof(Pack) == 8) {
      word[2 * i] = static_cast<unsigned>(pack);
      word[2 * i + 1] = static_cast<unsigned>(pack >> 32);
    } else {
      word[i] = pack;
    }
  }
};

// Where an op's inputs lie.
enum class Layout {
  separate,     // Each at its own pointer.
  planar,       // One after the other, from the one pointer.
  interleaved,  // 128 bytes of each in turn, from the one pointer.
};

template <class Op>
struct Arrays {
  const typename Op::Element* in[Op::pointers];
  typename Op::Element* out[Op::outputs];
  size_t n;
  void* workspace;
  typename Op::Real scalar[Op::scalar_slots];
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
