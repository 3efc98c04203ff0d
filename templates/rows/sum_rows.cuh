#pragma once

#include "evaluate.cuh"

enum class Accumulate {
  f32,       // In order, in the type that the dtype computes in.
  native,    // In order, in the dtype.
  pairwise,  // As a tree, in the dtype.
};

// The sum of rows is an elementwise op with an input for each.
template <class Type, int Rows, Layout Where, Accumulate How>
struct SumRows : Signature<Type, Rows, 1, 0, (How != Accumulate::f32 && Type::lanes > 1), Where> {
  template <int Count, class Value>
  static __device__ __forceinline__ Value sum(const Value* x) {
    constexpr int first = How == Accumulate::pairwise ? (Count + 1) / 2 : Count - 1;
    if constexpr (Count == 1) {
      return *x;
    } else if constexpr (SumRows::packed) {
      return Type::add(sum<first>(x), sum<Count - first>(x + first));
    } else {
      return Type::Math::add(sum<first>(x), sum<Count - first>(x + first));
    }
  }

  template <class Value>
  static __device__ __forceinline__ void apply(const Value* x, const typename Type::Real*,
                                               Value* y) {
    *y = sum<Rows>(x);
  }
};
