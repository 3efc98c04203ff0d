#pragma once

#include "arrays.cuh"

// An op has a dtype's members, these constants, and `combine`. With this base it only adds
// `apply(inputs, scalars, outputs)`, which takes and gives `Real`s, or if it is packed, whole
// packs.
template <class Dtype, int Inputs, int Outputs, int Scalars, bool Packed,
          Layout Where = Layout::separate>
struct Signature : Dtype {
  using Type = Dtype;
  static constexpr int inputs = Inputs, outputs = Outputs;
  static constexpr bool packed = Packed;
  static constexpr Layout layout = Where;

  // The lengths of arrays, which may not be empty.
  static constexpr int slots = Inputs > 0 ? Inputs : 1;
  static constexpr int pointers = Where == Layout::separate ? slots : 1;
  static constexpr int scalar_slots = Scalars > 0 ? Scalars : 1;

  template <class Op, class Pack>
  static __device__ __forceinline__ void evaluate(const Arrays<Op>& v, const Pack* x, Pack* y) {
    if constexpr (Packed) {
      Op::apply(x, v.scalar, y);
    } else {
      typename Type::Real wide_x[slots][Type::lanes], wide_y[Outputs][Type::lanes];
      for (int k = 0; k < Inputs; ++k) Type::unpack(x[k], wide_x[k]);
#pragma unroll
      for (int lane = 0; lane < Type::lanes; ++lane) {
        typename Type::Real in[slots] = {}, out[Outputs];
        for (int k = 0; k < Inputs; ++k) in[k] = wide_x[k][lane];
        Op::apply(in, v.scalar, out);
        for (int k = 0; k < Outputs; ++k) wide_y[k][lane] = out[k];
      }
      for (int k = 0; k < Outputs; ++k) y[k] = Type::pack(wide_y[k]);
    }
  }

  // From a vector of each input, a vector of each output.
  template <class Op, int Bytes>
  static __device__ __forceinline__ void combine(const Arrays<Op>& v, const Vector<Bytes>* x,
                                                 Vector<Bytes>* y) {
    using Pack = typename Type::Pack;
#pragma unroll
    for (unsigned i = 0; i < Bytes / sizeof(Pack); ++i) {
      Pack in[slots] = {}, out[Outputs];
      for (int k = 0; k < Inputs; ++k) in[k] = x[k].template get<Pack>(i);
      evaluate(v, in, out);
      for (int k = 0; k < Outputs; ++k) y[k].set(i, out[k]);
    }
  }
};
