#pragma once

#include "access.cuh"
#include "arrays.cuh"

// What an op says about itself, beside its `apply(inputs, scalars, outputs)`. That takes and gives
// `Real`s, or if the op is packed, whole packs.
template <class Dtype, int Inputs, int Outputs, int Scalars, bool Packed,
          Layout Where = Layout::separate>
struct Signature {
  using Type = Dtype;
  static constexpr int inputs = Inputs, outputs = Outputs, scalars = Scalars;
  static constexpr bool packed = Packed;
  static constexpr Layout layout = Where;
};

template <class Op, class Pack>
__device__ __forceinline__ void evaluate(const Arrays<Op>& v, const Pack* x, Pack* y) {
  using Type = typename Op::Type;
  if constexpr (Op::packed) {
    Op::apply(x, v.scalar, y);
  } else {
    List<typename Type::Real[Type::lanes], Op::inputs> wide_x;
    typename Type::Real wide_y[Op::outputs][Type::lanes];
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) Type::unpack(x[k], wide_x[k]);
#pragma unroll
    for (int lane = 0; lane < Type::lanes; ++lane) {
      List<typename Type::Real, Op::inputs> in = {};
      typename Type::Real out[Op::outputs];
#pragma unroll
      for (int k = 0; k < Op::inputs; ++k) in[k] = wide_x[k][lane];
      Op::apply(in, v.scalar, out);
#pragma unroll
      for (int k = 0; k < Op::outputs; ++k) wide_y[k][lane] = out[k];
    }
#pragma unroll
    for (int k = 0; k < Op::outputs; ++k) y[k] = Type::pack(wide_y[k]);
  }
}

// From a vector of each input, a vector of each output.
template <class Op, int Bytes>
__device__ __forceinline__ void combine(const Arrays<Op>& v, const Vector<Bytes>* x,
                                        Vector<Bytes>* y) {
  using Pack = typename Op::Type::Pack;
#pragma unroll
  for (unsigned i = 0; i < Bytes / sizeof(Pack); ++i) {
    List<Pack, Op::inputs> in = {};
    Pack out[Op::outputs];
#pragma unroll
    for (int k = 0; k < Op::inputs; ++k) in[k] = x[k].template get<Pack>(i);
    evaluate(v, in, out);
#pragma unroll
    for (int k = 0; k < Op::outputs; ++k) y[k].set(i, out[k]);
  }
}

// Combines `x` and stores the results as vector `i` of the outputs.
template <Store Hint, class Op, int Bytes>
__device__ __forceinline__ void finish_vector(const Arrays<Op>& v, size_t i,
                                              const Vector<Bytes>* x) {
  Vector<Bytes> y[Op::outputs];
  combine(v, x, y);
#pragma unroll
  for (int k = 0; k < Op::outputs; ++k) store<Hint>(output<Vector<Bytes>>(v, k, i), y[k]);
}

template <class Op>
__device__ __forceinline__ void do_element(const Arrays<Op>& v, size_t i) {
  using Element = typename Op::Type::Element;
  List<typename Op::Type::Pack, Op::inputs> in = {};
  typename Op::Type::Pack out[Op::outputs];
#pragma unroll
  for (int k = 0; k < Op::inputs; ++k) in[k] = *input<Element>(v, k, i);
  evaluate(v, in, out);
#pragma unroll
  for (int k = 0; k < Op::outputs; ++k) *output<Element>(v, k, i) = static_cast<Element>(out[k]);
}
